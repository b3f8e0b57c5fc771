"""The stack-LSTM (Figures 4.1b, 4.1c and 4.2), batched in training and in prediction.

Tables of words have a blank row first, as `transitions.batched` numbers words from 1.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from udparse.nn.encoder import Encoded
from udparse.nn.layers import Dropout, best, put, rows, with_blank_row
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.batch import UNLABELLED
from udparse.pipeline.vocabulary import Vocabulary
from udparse.transitions.batched import Machine, Trace
from udparse.transitions.system import LEFT, MOVES, RIGHT, SHIFT, Ints


class ShiftComposition(nn.Module):
    """Figure 4.1b: a word and its tag become a stack item."""

    def __init__(self, inputs: int, tags: int, sizes: Architecture) -> None:
        super().__init__()
        self.tags = nn.Embedding(1 + tags, sizes.tag_size)
        self.hidden = nn.Linear(inputs + sizes.tag_size, sizes.item_size)

    def forward(self, words: Tensor, tags: Ints) -> Tensor:
        return self.hidden(torch.cat([words, rows(self.tags.weight, tags + 1)], 1)).relu()


class ReduceComposition(nn.Module):
    """Figure 4.1c: a head, its dependent and their relation become the head's new item."""

    def __init__(self, relations: int, sizes: Architecture) -> None:
        super().__init__()
        self.relations = nn.Embedding(1 + relations, sizes.relation_size)
        inputs = 2 * sizes.item_size + sizes.relation_size
        self.both_sides = nn.Linear(inputs, 2 * sizes.item_size)

    def forward(self, pairs: Tensor, relations: Ints, moves: Ints) -> Tensor:
        """`pairs` is (arcs, 2, item_size). A left arc and a right one have weights of their own."""
        inputs = torch.cat([pairs.flatten(1), rows(self.relations.weight, relations + 1)], 1)
        sides = self.both_sides(inputs).view(2 * len(moves), -1)
        return rows(sides, 2 * np.arange(len(moves)) + (moves == RIGHT)).relu()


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
        words = rows(projected.view(-1, self.stack.out_features), places)
        return (words.sum(1) + self.stack(outputs.flatten(1))).relu()


class Prepared(NamedTuple):
    """All that can be computed of each word before the first move."""

    items: Tensor
    projected: Tensor  # what the word adds to the state from each slot
    untagged: Tensor  # its vector, if it has yet to be tagged and composed; else no columns

    @classmethod
    def table(cls, parts: Sequence["Prepared"]) -> "Prepared":
        return cls(*(with_blank_row(*column) for column in zip(*parts, strict=True)))


class Step(NamedTuple):
    """One move of each unfinished sentence."""

    state: Tensor
    moves: Ints
    words: Ints
    heads: Ints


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

    def prepare(self, encoded: Encoded, tags: Ints) -> Prepared:
        words = encoded.context if self.contextual else encoded.words
        untagged = words if self.tagger else words.detach()[:, :0]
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

    def parse(self, table: Prepared, lengths: Ints, tags: Ints) -> tuple[Ints, Tensor]:
        """Each word's head, and the scores of its relation."""
        states, _, words, heads = zip(
            *self.steps(table, lengths, tags, np.full_like(tags, UNLABELLED)), strict=True
        )
        last = np.empty_like(tags)  # a word's last move attaches it
        last[np.concatenate(words) - 1] = np.arange(sum(map(len, words)))
        first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        scores = self.relations(rows(torch.cat(states), last))
        return np.maximum(np.concatenate(heads)[last] - first, 0), scores

    def steps(self, table: Prepared, lengths: Ints, tags: Ints, relations: Ints) -> Iterator[Step]:
        """Move greedily, filling in `relations`, and `tags` if they are predicted on shift."""
        items = table.items.clone()
        memories = items.new_zeros(len(items), 2 * self.cell.size)  # of each word's last push
        machine = Machine(lengths)
        while len(machine.active):
            top_two = rows(memories, machine.window[:, :2])[..., : self.cell.size]
            state = self.state(table.projected, machine.window, top_two)
            moves, moved, heads = machine.advance(self.moves(state).cpu().numpy())
            yield Step(state, moves, moved, heads)

            if self.tagger:
                (new,) = np.nonzero((moves == SHIFT) & (tags[moved - 1] == UNLABELLED))
                tags[moved[new] - 1] = chosen = best(self.tagger(rows(state, new)))
                put(items, moved[new], self.shift(rows(table.untagged, moved[new]), chosen))
            (arcs,) = np.nonzero((moves == LEFT) | (moves == RIGHT))
            if len(arcs):
                relations[moved[arcs] - 1] = chosen = best(self.relations(rows(state, arcs)))
                pairs = rows(items, np.stack([heads[arcs], moved[arcs]], 1))
                put(items, heads[arcs], self.reduce(pairs, chosen, moves[arcs]))
            top, second = machine.window[:, 0], machine.window[:, 1]
            pushed = self.cell(self.cell.project(rows(items, top)), rows(memories, second))
            put(memories, top, pushed)
