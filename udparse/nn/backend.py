"""The torch backend: it runs a network for the pipeline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from udparse.nn.encoder import Encoded
from udparse.nn.layers import best
from udparse.nn.network import Network
from udparse.nn.stack import Prepared, StackLSTM
from udparse.pipeline.backend import Proposal
from udparse.pipeline.batch import UNLABELLED, Batch, Spellings
from udparse.pipeline.confidence import Floats
from udparse.pipeline.lemmas import Offer
from udparse.transitions.system import Ints


@dataclass
class TorchScores:
    network: Network
    batch: Batch
    encoded: Encoded

    def __post_init__(self) -> None:
        self.tags = self.batch.tags
        self.tag_scores: Floats | None = None
        self.proposal: Proposal | None = None
        if (scores := self.encoded.tag_scores) is not None:
            self.tag_scores = _array(scores)
            self.tags = np.where(self.tags == UNLABELLED, best(scores), self.tags)

    @torch.inference_mode()
    def heads(self) -> Floats:
        assert self.network.arcs
        return _array(self.network.arcs.heads(self._roles[0], self.batch))

    @torch.inference_mode()
    def relations(self, words: Ints, heads: Ints) -> Floats:
        assert self.network.arcs
        return _array(self.network.arcs.label(self._roles[1], self.batch, heads, words))

    @torch.inference_mode()
    def labels(self, column: str) -> Floats:
        assert self.network.morphology
        return _array(self.network.morphology.outputs[column](self._hidden))

    @torch.inference_mode()
    def lemmas(self, offer: Offer) -> Floats:
        assert self.network.morphology
        return _array(self.network.morphology.outputs["lemma"](self._hidden, offer))

    @cached_property
    def _roles(self) -> tuple[Tensor, ...]:
        assert self.network.arcs
        return self.network.arcs.roles(self.encoded.context).chunk(2, 1)

    @cached_property
    def _hidden(self) -> Tensor:
        assert self.network.morphology
        return self.network.morphology(self.encoded)


class TorchBackend:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.architecture = network.architecture

    @torch.inference_mode()
    def score(self, spellings: Spellings, batches: Sequence[Batch]) -> Iterator[TorchScores]:
        encoder = self.network.encoder
        distinct = encoder.spell(spellings)
        scored = [TorchScores(self.network, batch, encoder(distinct, batch)) for batch in batches]
        if self.network.stack:
            _propose(self.network.stack, scored)
        while scored:  # so that a batch's tensors are freed once it is decoded
            yield scored.pop(0)


def _propose(stack: StackLSTM, scored: list[TorchScores]) -> None:
    """The stack needs no padding, so all the batches step together."""
    table = Prepared.table([stack.prepare(each.encoded, each.tags) for each in scored])
    lengths = np.concatenate([each.batch.lengths for each in scored])
    tags = np.concatenate([each.tags for each in scored])
    heads, relation_scores = stack.parse(table, lengths, tags)
    start = 0
    for each in scored:
        words = slice(start, start + len(each.tags))
        each.tags = tags[words]  # the stack may have predicted them
        each.proposal = Proposal(heads[words], _array(relation_scores[words]))
        start = words.stop


def _array(scores: Tensor) -> Floats:
    return scores.cpu().numpy()
