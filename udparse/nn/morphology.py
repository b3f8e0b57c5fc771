"""Lemmas, XPOS and features, as further outputs of the encoder."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from udparse.corpus.sentence import Sentence
from udparse.nn.encoder import Encoded
from udparse.nn.layers import Dropout, Index, rows, tensor
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.inventory import Inventory
from udparse.pipeline.lemmas import BUCKETS, Offer
from udparse.pipeline.tables import IMPOSSIBLE, padded
from udparse.transitions.system import Ints

CUE_SIZE = 32
Choice = tuple[Tensor, Ints]  # scores, and the right answer for each row of them


class Morphology(nn.Module):
    def __init__(self, sizes: Architecture, inventory: Inventory) -> None:
        super().__init__()
        size = sizes.morphology_size
        self.inventory = inventory
        self.hidden = nn.Linear(2 * sizes.context_size + sizes.word_size, size)
        self.dropout = Dropout()
        self.outputs: dict[str, nn.Module] = {}
        for name in sorted(inventory.columns):
            labels = len(getattr(inventory, name))
            self.outputs[name] = Lemmas(size) if name == "lemma" else Labels(size, labels)
            self.add_module(name, self.outputs[name])

    def forward(self, encoded: Encoded) -> Tensor:
        hidden = self.hidden(torch.cat([encoded.context, encoded.words], 1))
        return self.dropout(nn.functional.leaky_relu(hidden, 0.1))

    def predict(self, encoded: Encoded) -> dict[str, Tensor]:
        """By column: the scores of its labels, or for lemmas each word's query."""
        hidden = self(encoded)
        return {
            name: output.query(hidden) if isinstance(output, Lemmas) else output(hidden)
            for name, output in self.outputs.items()
        }

    def choices(self, encoded: Encoded, sentences: Sequence[Sentence]) -> Iterator[Choice]:
        """For sentences that `Inventory.taught_by` has prepared."""
        hidden = self(encoded)
        if feats := self.outputs.get("feats"):
            table = self.inventory.feature_table
            gold = np.concatenate([table.gold(cell) for s in sentences for cell in s.feats])
            scores = rows(feats(hidden).T, table.table).permute(2, 0, 1)
            yield _masked(scores, table.real).flatten(0, 1), gold
        if lemmas := self.outputs.get("lemma"):
            offer, gold = self.inventory.lemmatiser.examples(sentences)
            if len(gold):
                yield lemmas(hidden, offer), gold
        if xpos := self.outputs.get("xpos"):
            number = self.inventory.xpos_table.gold
            gold = np.concatenate([number(cell) for s in sentences for cell in s.xpos])
            (given,) = np.nonzero(gold >= 0)
            yield xpos(rows(hidden, given)), gold[given]


class Labels(nn.Module):
    def __init__(self, size: int, labels: int) -> None:
        super().__init__()
        self.scores = nn.Linear(size, labels)

    def forward(self, hidden: Tensor) -> Tensor:
        return self.scores(hidden)


class Lemmas(nn.Module):
    """Scores for the lemmas that edit scripts offer for a word."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.query = nn.Linear(size, CUE_SIZE)
        self.cues = nn.Parameter(torch.zeros(BUCKETS, CUE_SIZE))

    def forward(self, hidden: Tensor, offer: Offer) -> Tensor:
        """(the offer's words, most candidates)"""
        owners = np.arange(len(offer.words)).repeat(offer.counts)
        scores = self.score(self.query(rows(hidden, offer.words)), owners, offer.cues)
        table, real = padded(np.arange(len(owners)), offer.counts)
        return _masked(rows(scores, table), real)

    def score(self, queries: Tensor, owners: Index, cues: Index) -> Tensor:
        """(candidates,), of which each has its cues and the row of its word's query."""
        summed = nn.functional.embedding_bag(tensor(cues, queries), self.cues, mode="sum")
        return (summed * rows(queries, owners)).sum(1)


def _masked(scores: Tensor, real: np.ndarray) -> Tensor:
    return scores.masked_fill(tensor(~real, scores), IMPOSSIBLE)
