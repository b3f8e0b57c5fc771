"""From a network's scores to trees. The stack parses; an arc scorer, if any, has the last word."""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK, ROOT
from udparse.corpus.rules import UNKNOWN_TAG, kind_and_tag, kind_of, tag_of
from udparse.corpus.sentence import NO_HEAD
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import UNLABELLED, Batch
from udparse.pipeline.confidence import Floats, evidence
from udparse.pipeline.repair import HEAD, KIND, RELATION, TAG, TAG_KIND, Options, repair
from udparse.pipeline.scoring import Scores
from udparse.pipeline.spanning import spanning_trees
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.system import Ints

FORBIDDEN = -1e5
CROSSING_COST = 8.0  # in log probability, for an arc that crosses a given one: few real arcs do
STRAYING_COST = 4.0  # for any head but the stack's, where there is no arc scorer


class Prediction(NamedTuple):
    """One entry a word."""

    tags: list[str]
    heads: list[int]
    relations: list[str]
    evidence: Floats  # no columns without an arc scorer


class Decoder:
    def __init__(self, vocabulary: Vocabulary, architecture: Architecture) -> None:
        self.scheme, self.architecture = vocabulary.scheme, architecture
        self.tags = np.array(vocabulary.tags, object)
        self.relations = np.array(vocabulary.relations, object)
        self.tag_costs = _costs(vocabulary.tags, self.scheme.tags)
        self.relation_costs = _costs(vocabulary.relations, self.scheme.relations)
        self.root_costs = _costs(vocabulary.relations, self.scheme.roots)
        self.kinds = np.array(list(map(kind_of, vocabulary.relations)))
        self.tag_kinds = np.array(list(map(tag_of, vocabulary.tags)))
        if self.scheme.tags:  # the rules know nothing of these
            self.tag_kinds[:] = UNKNOWN_TAG
        self.labels_roots = len(self.scheme.roots) > 1 and architecture.has_arc_scorer

    def decode(self, scores: Scores, batch: Batch, guided: bool, external: bool) -> Prediction:
        """The best trees. If `guided`, they keep the annotation that the sentences have.

        `external` says that a fixed expression will be given the ExtPos that it needs.
        """
        words = np.arange(len(batch.words))
        tags, tag_scores = scores.tags, scores.tag_scores
        if tag_scores is not None and self.scheme.tags:
            tag_scores = tag_scores + self.tag_costs
            tags = np.where(batch.tags == UNLABELLED, tag_scores.argmax(1), tags)
        chances, head_scores, heads = self._heads(scores, batch, guided)
        relation_scores = self._relation_scores(scores, heads)
        relations = relation_scores.argmax(1)

        if self.scheme.rules:
            table = self._table(heads, relations, tags)
            given = self._given(table, batch, guided, tagging=tag_scores is not None)
            fixed_tags = np.zeros((len(words), len(self.tags)), np.float32)
            tables = head_scores, relation_scores, fixed_tags if tag_scores is None else tag_scores
            repair(
                table, batch.lengths, Options(*tables, given, self.kinds, self.tag_kinds, external)
            )
            heads, relations, tags = table[HEAD], table[RELATION], table[TAG]

        found: Floats = np.empty((len(words), 0))
        if self.architecture.has_arc_scorer:
            sure = np.ones(len(words), np.float32)
            found = evidence(
                np.exp(chances[words, heads]),
                np.where(
                    (heads > 0) | self.labels_roots, _chance(relation_scores, relations), sure
                ),
                sure if tag_scores is None else _tag_chance(tag_scores, tags, batch),
                heads == (scores.proposal.heads if scores.proposal else NO_HEAD),
            )
        labels = self.relations[relations]
        if not self.labels_roots:
            labels[heads == 0] = self.scheme.roots[0]
        return Prediction(self.tags[tags].tolist(), heads.tolist(), labels.tolist(), found)

    def _heads(self, scores: Scores, batch: Batch, guided: bool) -> tuple[Floats, Floats, Ints]:
        """The log probabilities of heads, those with all else that counts, and the best heads."""
        proposal, words = scores.proposal, np.arange(len(batch.words))
        if proposal and not self.architecture.has_arc_scorer:
            distances = abs(np.arange(batch.lengths.max() + 1) - batch.position[:, None] - 1)
            nearest_first = (-STRAYING_COST - distances / 10).astype(np.float32)
            nearest_first[words, proposal.heads] = 0
            return nearest_first, nearest_first, proposal.heads
        chances = scores.heads()
        head_scores = chances.copy()
        if proposal:
            head_scores[words, proposal.heads] += self.architecture.vote or 0
        if guided:
            self._favour_given(head_scores, batch)
        return chances, head_scores, spanning_trees(head_scores, batch.lengths)

    def _favour_given(self, scores: Floats, batch: Batch) -> None:
        labels = np.array(_column(batch, "deprels"), object)
        roots = np.isin(labels, [ROOT, *self.scheme.roots])
        scores[~roots & (labels != BLANK), 0] = FORBIDDEN
        scores[roots & ~np.isin(labels, self.scheme.relations), 0] += CROSSING_COST
        (given,) = np.nonzero(batch.heads != NO_HEAD)
        if len(given):
            for own, heads in zip(batch.split(scores), batch.split(batch.heads), strict=True):
                own[:, : len(heads) + 1] -= CROSSING_COST * crosses(heads)
        scores[given] = FORBIDDEN
        scores[given, batch.heads[given]] = 0

    def _relation_scores(self, scores: Scores, heads: Ints) -> Floats:
        """Where the stack chose the same head, it has an equal say."""
        proposal = scores.proposal
        if proposal and not self.architecture.has_arc_scorer:
            return proposal.relation_scores + self.relation_costs
        found = scores.relations(heads)
        if proposal:
            agreed = (heads == proposal.heads) & (heads > 0)
            found = np.where(agreed[:, None], (found + proposal.relation_scores) / 2, found)
        if not self.scheme.universal:
            found += np.where(heads[:, None] == 0, self.root_costs, self.relation_costs)
        return found

    def _table(self, heads: Ints, relations: Ints, tags: Ints) -> Ints:
        kinds = np.where(heads == 0, kind_of(ROOT), self.kinds[relations])
        return np.stack([heads, relations, tags, kinds, self.tag_kinds[tags]])

    def _given(self, table: Ints, batch: Batch, guided: bool, tagging: bool) -> NDArray[np.bool_]:
        """What a repair must keep. It goes into the table, since it may be new to the network."""
        given = np.zeros((len(batch.words), 3), bool)
        given[:, HEAD], given[:, TAG] = batch.heads != NO_HEAD, not tagging
        if guided:
            labels, tags, feats = (_column(batch, name) for name in ("deprels", "upos", "feats"))
            kinds, tag_kinds = np.array(list(map(kind_and_tag, labels, tags, feats))).T
            labelled, tagged = (np.array(column, object) != BLANK for column in (labels, tags))
            table[KIND, labelled] = kinds[labelled]
            if not self.scheme.tags:
                table[TAG_KIND, tagged] = tag_kinds[tagged]
            given[labelled, RELATION] = given[tagged, TAG] = True
        return given


def _costs(labels: list[str], allowed: list[str]) -> Floats:
    return np.array([FORBIDDEN * bool(allowed and x not in allowed) for x in labels], np.float32)


def _column(batch: Batch, name: str) -> list[str]:
    return list(chain.from_iterable(getattr(sentence, name) for sentence in batch.sentences))


def crosses(given: Ints) -> NDArray[np.bool_]:
    """(words, 1 + words): whether the arc from each head would cross one of the given arcs."""
    ids, (known,) = np.arange(len(given) + 1), np.nonzero(given != NO_HEAD)
    ends = np.zeros((len(ids), len(ids)), np.int32)
    ends[known + 1, given[known]] = ends[given[known], known + 1] = 1
    # before[i, j]: the given arcs with one end before i and the other before j
    before = np.pad(ends.cumsum(0).cumsum(1), (1, 0))
    low, high = np.minimum(ids[1:, None], ids), np.maximum(ids[1:, None], ids)

    def from_inside_to_before(end: Ints | int) -> Ints:
        return before[high, end] - before[low + 1, end]

    leftwards = from_inside_to_before(low)
    rightwards = from_inside_to_before(len(ids)) - from_inside_to_before(high + 1)
    return (leftwards + rightwards > 0) & (low < high)


def _chance(scores: Floats, chosen: Ints) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return odds[np.arange(len(odds)), chosen] / odds.sum(1)


def _tag_chance(scores: Floats, tags: Ints, batch: Batch) -> Floats:
    """A given tag that the network did not expect is no reason to doubt an arc."""
    return _chance(scores, np.where(batch.tags == UNLABELLED, tags, scores.argmax(1)))
