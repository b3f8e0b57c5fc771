"""From a network's scores to trees. The stack parses; an arc scorer, if any, has the last word."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.sentence import NO_HEAD
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.backend import Scores
from udparse.pipeline.batch import Batch
from udparse.pipeline.confidence import Floats, evidence
from udparse.pipeline.spanning import spanning_trees
from udparse.transitions.system import Ints

FORBIDDEN = -1e5
CROSSING_COST = 8.0  # in log probability, for an arc that crosses a given one: few real arcs do


class Prediction(NamedTuple):
    """One entry a word."""

    tags: Ints
    heads: Ints
    relations: Ints
    evidence: Floats  # no columns without an arc scorer


def decode(scores: Scores, batch: Batch, architecture: Architecture) -> Prediction:
    """The best trees that have the batch's heads and tags, where it gives any."""
    proposal, words = scores.proposal, np.arange(len(batch.words))
    if proposal and not architecture.has_arc_scorer:
        relations = proposal.relation_scores.argmax(1)
        return Prediction(scores.tags, proposal.heads, relations, np.empty((len(words), 0)))

    chances = scores.heads()
    head_scores = chances.copy()
    if proposal:
        head_scores[words, proposal.heads] += architecture.vote or 0
    _favour_given(head_scores, batch)
    heads = spanning_trees(head_scores, batch.lengths)

    relation_scores = scores.relations(words, heads)
    agreed = np.zeros(len(words), bool)
    if proposal:
        agreed = heads == proposal.heads
        relation_scores[agreed] = (relation_scores[agreed] + proposal.relation_scores[agreed]) / 2
    sure = np.ones(len(words), np.float32)
    found = evidence(
        np.exp(chances[words, heads]),
        np.where(heads > 0, _best_chance(relation_scores), sure),
        sure if scores.tag_scores is None else _best_chance(scores.tag_scores),
        agreed,
    )
    return Prediction(scores.tags, heads, relation_scores.argmax(1), found)


def _favour_given(scores: Floats, batch: Batch) -> None:
    (given,) = np.nonzero(batch.heads != NO_HEAD)
    if len(given):
        for own, heads in zip(batch.split(scores), batch.split(batch.heads), strict=True):
            own[:, : len(heads) + 1] -= CROSSING_COST * crosses(heads)
    scores[given] = FORBIDDEN
    scores[given, batch.heads[given]] = 0
    scores[batch.dependents, 0] = FORBIDDEN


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


def _best_chance(scores: Floats) -> Floats:
    return 1 / np.exp(scores - scores.max(1, keepdims=True)).sum(1)
