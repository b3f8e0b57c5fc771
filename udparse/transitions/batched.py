"""The integer side of batching a stack-LSTM: many sentences' moves, with no network in sight.

Words are numbered through the whole batch from 1, so that 0 can stand for "no word".
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.transitions.system import (
    CELLS,
    HEAD,
    LEFT,
    LENGTH,
    MOVES,
    NONE,
    RIGHT,
    SECOND,
    SHIFT,
    STACK_DEPTH,
    SWAP,
    TOP,
    WORD,
    Ints,
    apply,
    buffer,
    compiled,
    legal,
    replay,
    stack,
    start,
)

# Swaps can take a number of moves that is quadratic in the length. No real tree needs this many.
SWAPS_END_AFTER_MOVES_A_WORD = 8


class Trace(NamedTuple):
    """The fixed graph of a batch whose moves are known. One entry a move, unless it says so.

    Every move but `root` pushes one item, so the state before a move names the last push.
    """

    moves: Ints
    window: Ints  # (moves, 4): the stack's top two words and the buffer's first two
    word: Ints  # the word that the move shifts, attaches or swaps
    item: Ints  # on top of the stack: a word, or the number of words plus a composition
    beneath: Ints  # the move whose state had the second item on top, or NONE
    depth: Ints
    compositions: Ints  # (compositions, 4): head item, dependent item, dependent word, move
    level_sizes: list[int]  # the compositions are sorted by level; each needs only earlier ones


def trace(sequences: Sequence[Ints], lengths: Ints) -> Trace:
    steps = np.concatenate([replay(*sentence) for sentence in zip(sequences, lengths, strict=True)])
    moves = np.concatenate(sequences)
    first = np.repeat(np.cumsum(lengths) - lengths + 1, [len(each) for each in sequences])
    words = np.where(steps == NONE, 0, steps + first[:, None])
    count = int(lengths.sum())
    item, beneath, compositions, levels = _link(words, moves, count)
    order = np.argsort(levels, kind="stable")
    renumbered = np.concatenate([np.arange(count + 1), count + 1 + np.argsort(order)])
    compositions = compositions[order]
    compositions[:, :2] = renumbered[compositions[:, :2]]
    sizes = np.bincount(levels)[1:].tolist()
    window, word, depth = words[:, :4], words[:, WORD], steps[:, STACK_DEPTH]
    return Trace(moves, window, word, renumbered[item], beneath, depth, compositions, sizes)


@compiled
def _link(words: Ints, moves: Ints, count: int) -> tuple[Ints, Ints, Ints, Ints]:
    current, level, pushed = (
        np.arange(count + 1),
        np.zeros(count + 1, np.int64),
        np.arange(count + 1),
    )
    pushed[0] = NONE
    item, beneath = np.empty_like(moves), np.empty_like(moves)
    compositions, levels = np.empty((count, 4), np.int64), np.empty(count, np.int64)
    made = 0
    for step, move in enumerate(moves):
        top, word, head = words[step, TOP], words[step, WORD], words[step, HEAD]
        item[step], beneath[step] = current[top], pushed[words[step, SECOND]]
        if top:
            pushed[top] = step
        if move in (LEFT, RIGHT):
            row = compositions[made]
            row[0], row[1], row[2], row[3] = current[head], current[word], word, move
            level[head] = levels[made] = max(level[head], level[word]) + 1
            made += 1
            current[head] = count + made
    return item, beneath, compositions[:made], levels[:made]


class Machine:
    """All the sentences of a batch, stepping together."""

    def __init__(self, lengths: Ints) -> None:
        self.states = np.zeros((len(lengths), CELLS + lengths.max()), np.int64)
        for state, length in zip(self.states, lengths, strict=True):
            state[: CELLS + length] = start(length)
        self.first = np.cumsum(lengths) - lengths + 1
        self.active = np.arange(len(lengths))
        self.steps = 0
        self.window = np.zeros((len(lengths), 4), np.int64)  # as in `Trace`, a row an active one
        self.window[:, 2], self.window[:, 3] = self.first, (self.first + 1) * (lengths > 1)

    def advance(self, scores: NDArray[np.float32]) -> tuple[Ints, Ints, Ints]:
        """Make each active sentence's best legal move. Returns the moves, words and heads."""
        rows = _advance(self.states, self.first, self.active, scores, self.steps)
        going_on = rows[:, 3] > 0
        self.active, self.window = self.active[going_on], rows[going_on, 3:]
        self.steps += 1
        return rows[:, 0], rows[:, 1], rows[:, 2]


@compiled
def _advance(
    states: Ints, first: Ints, active: Ints, scores: NDArray[np.float32], steps: int
) -> Ints:
    rows = np.empty((len(active), 7), np.int64)
    for row, sentence in enumerate(active):
        state, best = states[sentence], NONE
        may_swap = steps < SWAPS_END_AFTER_MOVES_A_WORD * state[LENGTH]
        for move in range(SHIFT, len(MOVES)):
            better = best == NONE or scores[row, move] > scores[row, best]
            if better and legal(state, move) and (may_swap or move != SWAP):
                best = move
        rows[row, 0] = best
        word, head = apply(state, best)
        seen = word, head, stack(state, 0), stack(state, 1), buffer(state, 0), buffer(state, 1)
        for column, found in enumerate(seen):
            rows[row, 1 + column] = 0 if found == NONE else first[sentence] + found
    return rows
