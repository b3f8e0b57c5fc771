"""From a network's scores to trees. The stack parses; an arc scorer, if any, has the last word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from udparse.corpus.sentence import NO_HEAD
from udparse.nn.arcs import ArcScorer
from udparse.nn.encoder import Encoded
from udparse.nn.layers import best, tensor
from udparse.nn.network import Network
from udparse.nn.stack import Prepared, StackLSTM
from udparse.pipeline.batch import UNLABELLED, Batch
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
    encoded: Encoded


class Proposal(NamedTuple):
    """The stack's tree for a batch."""

    tags: Ints
    heads: Ints
    relation_scores: Tensor


def decode(network: Network, distinct: Tensor, batches: Sequence[Batch]) -> Iterator[Prediction]:
    """For each batch, the best trees that have its heads and tags, where it gives any."""
    encoded = [network.encoder(distinct, batch) for batch in batches]
    tags = list(map(_tags, encoded, batches))
    proposals: Sequence[Proposal | None] = [None] * len(batches)
    if network.stack:
        proposals = _propose(network.stack, encoded, batches, tags)
    for each, batch, batch_tags, proposal in zip(encoded, batches, tags, proposals, strict=True):
        if network.arcs:
            vote = network.architecture.vote or 0
            yield Prediction(batch_tags, *_span(network.arcs, each, batch, proposal, vote), each)
        elif proposal:
            relations, nothing = best(proposal.relation_scores), np.empty((len(batch_tags), 0))
            yield Prediction(proposal.tags, proposal.heads, relations, nothing, each)


def _tags(encoded: Encoded, batch: Batch) -> Ints:
    if encoded.tag_scores is None:
        return batch.tags
    return np.where(batch.tags == UNLABELLED, best(encoded.tag_scores), batch.tags)


def _propose(
    stack: StackLSTM, encoded: list[Encoded], batches: Sequence[Batch], tags: list[Ints]
) -> list[Proposal]:
    """The stack needs no padding, so all the batches step together."""
    table = Prepared.table(list(map(stack.prepare, encoded, tags)))
    lengths, all_tags = np.concatenate([b.lengths for b in batches]), np.concatenate(tags)
    heads, scores = stack.parse(table, lengths, all_tags)
    ends = np.cumsum([len(each) for each in tags])[:-1].tolist()
    return list(
        map(Proposal, np.split(all_tags, ends), np.split(heads, ends), scores.tensor_split(ends))
    )


def _span(
    arcs: ArcScorer, encoded: Encoded, batch: Batch, proposal: Proposal | None, vote: float
) -> tuple[Ints, Ints, Floats]:
    head_scores, roles = arcs(encoded.context, batch)
    chances, each = head_scores.cpu().numpy(), np.arange(len(head_scores))
    scores = chances.copy()
    if proposal:
        scores[each, proposal.heads] += vote
    (given,) = np.nonzero(batch.heads != NO_HEAD)
    if len(given):
        for own, heads in zip(batch.split(scores), batch.split(batch.heads), strict=True):
            own[:, : len(heads) + 1] -= CROSSING_COST * crosses(heads)
    scores[given], scores[given, batch.heads[given]] = FORBIDDEN, 0
    scores[batch.dependents, 0] = FORBIDDEN
    heads = spanning_trees(scores, batch.lengths)

    relation_scores, agreed = arcs.label(roles, batch, heads), np.zeros(len(heads), bool)
    if proposal:
        agreed = heads == proposal.heads
        weight = tensor(agreed, relation_scores)[:, None] / 2
        relation_scores = relation_scores.lerp(proposal.relation_scores, weight)
    sure = np.ones(len(heads), np.float32)
    found = evidence(
        np.exp(chances[each, heads]),
        np.where(heads > 0, _best_chance(relation_scores), sure),
        sure if encoded.tag_scores is None else _best_chance(encoded.tag_scores),
        agreed,
    )
    return heads, best(relation_scores), found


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


def _best_chance(scores: Tensor) -> Floats:
    return scores.softmax(1).amax(1).cpu().numpy()
