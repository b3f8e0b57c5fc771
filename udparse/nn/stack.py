"""The stack-LSTM (Figures 4.1b, 4.1c and 4.2), batched over moves that are known.

Tables of words have a blank row first, as `transitions.batched` numbers words from 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from udparse.nn.encoder import Encoded
from udparse.nn.layers import Dropout, Index, rows, tensor, with_blank_row
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.batched import Trace
from udparse.transitions.system import MOVES, RIGHT, Ints


class ShiftComposition(nn.Module):
    """Figure 4.1b: a word and its tag become a stack item."""

    def __init__(self, inputs: int, tags: int, sizes: Architecture) -> None:
        super().__init__()
        self.tags = nn.Embedding(1 + tags, sizes.tag_size)
        self.hidden = nn.Linear(inputs + sizes.tag_size, sizes.item_size)

    def forward(self, words: Tensor, tags: Index) -> Tensor:
        return self.hidden(torch.cat([words, rows(self.tags.weight, tags + 1)], 1)).relu()


class ReduceComposition(nn.Module):
    """Figure 4.1c: a head, its dependent and their relation become the head's new item."""

    def __init__(self, relations: int, sizes: Architecture) -> None:
        super().__init__()
        self.relations = nn.Embedding(1 + relations, sizes.relation_size)
        inputs = 2 * sizes.item_size + sizes.relation_size
        self.both_sides = nn.Linear(inputs, 2 * sizes.item_size)

    def forward(self, pairs: Tensor, relations: Index, moves: Index) -> Tensor:
        """`pairs` has a head and a dependent a row. Each side has weights of its own."""
        inputs = torch.cat([pairs.flatten(1), rows(self.relations.weight, relations + 1)], 1)
        left, right = self.both_sides(inputs).chunk(2, 1)
        return torch.where(tensor(moves == RIGHT, inputs).unsqueeze(1), right, left).relu()


class StackCell(nn.Module):
    """One push. A memory is an LSTM's output and its cell, side by side."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.size = sizes.stack_size
        self.project = nn.Linear(sizes.item_size, 4 * self.size)
        self.recur = nn.Linear(self.size, 4 * self.size, bias=False)

    def forward(self, projected: Tensor, beneath: Tensor) -> Tensor:
        output, cell = beneath.chunk(2, 1)
        gates = torch.addmm(projected, output, self.recur.weight.T)
        gates, new = gates.split(3 * self.size, 1)
        enter, forget, leave = gates.sigmoid().chunk(3, 1)
        cell = torch.addcmul(forget * cell, enter, new.tanh())
        return torch.cat([leave * cell.tanh(), cell], 1)


class ParserState(nn.Module):
    """Figure 4.2: the stack's top two outputs and the buffer's first two words."""

    def __init__(self, sizes: Architecture) -> None:
        super().__init__()
        self.slots = 4 if sizes.contextual else 2  # the stack's words too, or only the buffer's
        self.words = nn.Linear(2 * sizes.context_size, self.slots * sizes.state_size)
        self.stack = nn.Linear(2 * sizes.stack_size, sizes.state_size)

    def forward(self, projected: Tensor, window: Ints, outputs: Tensor) -> Tensor:
        """`projected` is the table of `self.words`, and `outputs` is (states, 2, stack_size)."""
        places = window[:, -self.slots :] * self.slots + np.arange(self.slots)
        return self.combine(rows(projected.view(-1, self.stack.out_features), places), outputs)

    def combine(self, words: Tensor, outputs: Tensor) -> Tensor:
        return (words.sum(1) + self.stack(outputs.flatten(1))).relu()


class Prepared(NamedTuple):
    """All that can be computed of each word before the first move."""

    items: Tensor
    projected: Tensor  # what the word adds to the state from each slot
    untagged: Tensor | None = None  # its vector, if it has yet to be tagged and composed

    @classmethod
    def table(cls, parts: Sequence["Prepared"]) -> "Prepared":
        items = with_blank_row(*(part.items for part in parts))
        return cls(items, with_blank_row(*(part.projected for part in parts)))


class StackLSTM(nn.Module):
    def __init__(self, sizes: Architecture, vocabulary: Vocabulary) -> None:
        super().__init__()
        tags, relations = len(vocabulary.tags), len(vocabulary.relations)
        self.contextual = sizes.contextual
        inputs = 2 * sizes.context_size if sizes.contextual else sizes.word_size
        self.shift = ShiftComposition(inputs, tags, sizes)
        self.reduce = ReduceComposition(relations, sizes)
        self.cell = StackCell(sizes)
        self.state = ParserState(sizes)
        self.moves = nn.Linear(sizes.state_size, len(MOVES))
        self.relations = nn.Linear(sizes.state_size, relations)
        self.tagger = nn.Linear(sizes.state_size, tags) if sizes.tags_on_shift else None
        self.dropout = Dropout()

    def prepare(self, encoded: Encoded, tags: Index) -> Prepared:
        words = encoded.context if self.contextual else encoded.words
        untagged = words if self.tagger else None
        return Prepared(self.shift(words, tags), self.state.words(encoded.context), untagged)

    def forward(self, table: Prepared, trace: Trace, relations: Ints) -> Tensor:
        """The state before each of the known moves: (moves, state_size)."""
        items = table.items
        for level in np.split(trace.compositions, np.cumsum(trace.level_sizes))[:-1]:
            pairs, words, moves = rows(items, level[:, :2]), level[:, 2], level[:, 3]
            items = torch.cat([items, self.reduce(pairs, relations[words - 1], moves)])

        # The pushes form a tree, so all those of one depth can be made at once.
        order = np.argsort(trace.depth, kind="stable")
        place, sizes = np.argsort(order), np.bincount(trace.depth)
        beneath = np.where(trace.beneath < 0, 0, place[trace.beneath])
        projected = self.cell.project(self.dropout(rows(items, trace.item[order])))
        memories = [items.new_zeros(sizes[0], 2 * self.cell.size)]
        end = sizes[0]
        for level in projected.split(sizes.tolist())[1:]:
            below = beneath[order[end : end + len(level)]] - (end - len(memories[-1]))
            memories.append(self.cell(level, rows(memories[-1], below)))
            end += len(level)

        outputs = self.dropout(torch.cat(memories)[:, : self.cell.size])
        top_two = rows(outputs, np.stack([place, beneath], 1))
        return self.dropout(self.state(table.projected, trace.window, top_two))
