"""The moves: when each is legal, and what it does. No network in sight.

A state is a row of integers: a header, then one cell a word. The stack grows from the first cell
up and the buffer ends at the last, so they share the cells. Words count from 0.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int64]
compiled = njit(cache=True, nogil=True)

MOVES = ("shift", "left", "right", "swap", "root")
SHIFT, LEFT, RIGHT, SWAP, ROOT = range(len(MOVES))
NONE = -1
DEPTH, FRONT, LENGTH, CELLS = range(4)


@compiled
def start(length: int) -> Ints:
    state = np.arange(-CELLS, length)
    state[DEPTH], state[FRONT], state[LENGTH] = 0, 0, length
    return state


@compiled
def stack(state: Ints, place: int) -> int:
    """The word `place` below the top of the stack, or `NONE`."""
    return state[CELLS + state[DEPTH] - 1 - place] if place < state[DEPTH] else NONE


@compiled
def buffer(state: Ints, place: int) -> int:
    """The word `place` behind the front of the buffer, or `NONE`."""
    return state[CELLS + state[FRONT] + place] if state[FRONT] + place < state[LENGTH] else NONE


@compiled
def legal(state: Ints, move: int) -> bool:
    if move == SHIFT:
        return state[FRONT] < state[LENGTH]
    if move == ROOT:
        return state[DEPTH] == 1 and state[FRONT] == state[LENGTH]
    # Two words swap only out of their original order, so every sequence ends.
    return state[DEPTH] > 1 and (move != SWAP or stack(state, 1) < stack(state, 0))


@compiled
def apply(state: Ints, move: int) -> tuple[int, int]:
    """Make the move. Returns the word shifted, attached or swapped, and its head or `NONE`."""
    top, second, front = stack(state, 0), stack(state, 1), buffer(state, 0)
    if move == SHIFT:
        state[CELLS + state[DEPTH]] = front
        state[DEPTH] += 1
        state[FRONT] += 1
        return front, NONE
    state[DEPTH] -= 1
    if move in (RIGHT, ROOT):
        return top, second
    state[CELLS + state[DEPTH] - 1] = top
    if move == LEFT:
        return second, top
    state[FRONT] -= 1
    state[CELLS + state[FRONT]] = second
    return second, NONE


@compiled
def replay(moves: Ints, length: int) -> Ints:
    """One row a move: the top two words of the stack and the first two of the buffer before it,
    the stack's depth then, and the word and head that `apply` returned."""
    state = start(length)
    rows = np.empty((len(moves), 7), np.int64)
    for step, move in enumerate(moves):
        row = rows[step]
        row[0], row[1] = stack(state, 0), stack(state, 1)
        row[2], row[3], row[4] = buffer(state, 0), buffer(state, 1), state[DEPTH]
        row[5], row[6] = apply(state, move)
    return rows


TOP, SECOND, FIRST_IN_BUFFER, SECOND_IN_BUFFER, STACK_DEPTH, WORD, HEAD = range(7)
