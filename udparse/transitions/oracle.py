"""The moves that build a given tree. Heads are as in CoNLL-U, with exactly one 0."""

import numpy as np

from udparse.transitions.system import (
    LEFT,
    NONE,
    RIGHT,
    ROOT,
    SECOND,
    SHIFT,
    STACK_DEPTH,
    SWAP,
    TOP,
    Ints,
    apply,
    buffer,
    compiled,
    legal,
    replay,
    stack,
    start,
)


@compiled
def static_oracle(heads: Ints) -> Ints:
    """Attach as early and swap as late as possible (Nivre, Kuhlmann and Hall 2009)."""
    component = np.arange(len(heads))
    moves = _derive(heads, component, component, False)
    if moves[-1] == ROOT:
        return moves
    # Swaps wait for the end of each projective component: a piece that was built without any.
    steps = replay(moves, len(heads))
    for step in range(len(moves) - 1, -1, -1):
        if moves[step] != SHIFT:
            component[steps[step, -2]] = component[steps[step, -1]]
    return _derive(heads, _projective_order(heads), component, True)


@compiled
def _derive(heads: Ints, order: Ints, component: Ints, swapping: bool) -> Ints:
    """Moves until none applies, which without `swapping` may be before the tree is whole."""
    missing = np.zeros(len(heads) + 1, np.int64)
    for head in heads:
        missing[head] += 1
    state = start(len(heads))
    moves = [SHIFT]
    while True:
        _, head = apply(state, moves[-1])
        missing[head + 1] -= 1
        top, second, front = stack(state, 0), stack(state, 1), buffer(state, 0)
        pair = second != NONE
        misplaced = swapping and pair and order[top] < order[second]
        if pair and heads[second] == top + 1 and missing[second + 1] == 0:
            moves.append(LEFT)
        elif pair and heads[top] == second + 1 and missing[top + 1] == 0:
            moves.append(RIGHT)
        elif misplaced and (front == NONE or component[top] != component[front]):
            moves.append(SWAP)
        elif legal(state, SHIFT):
            moves.append(SHIFT)
        else:
            if legal(state, ROOT):
                moves.append(ROOT)
            return np.array(moves)


@compiled
def _projective_order(heads: Ints) -> Ints:
    """Each word's place when every subtree is made contiguous: an in-order walk."""
    size = np.zeros(len(heads), np.int64)
    for word in range(len(heads)):
        while word != NONE:
            size[word] += 1
            word = heads[word] - 1
    # Where each subtree starts within its head's, and where a head stands in its own.
    offset, own, filled = np.zeros_like(size), np.zeros_like(size), np.zeros_like(size)
    for word, head in enumerate(heads - 1):
        own[word] = filled[word]
        filled[word] += 1
        if head != NONE:
            offset[word] = filled[head]
            filled[head] += size[word]
    for word in range(len(heads)):
        ancestor = word
        while ancestor != NONE:
            own[word] += offset[ancestor]
            ancestor = heads[ancestor] - 1
    return own


@compiled
def exploratory_oracle(heads: Ints, chance: float) -> tuple[Ints, Ints]:
    """The moves to follow and the moves to learn, with one needless shift where there can be one.

    The shift buries an arc that was due. Parsing goes on above it until its head is needed; the
    top word then swaps beneath its two words, which are shifted again and joined. `chance`, from
    0 to 1, picks the place.
    """
    moves = static_oracle(heads)
    steps = replay(moves, len(heads))
    detours = []
    for shift in range(1, len(moves)):
        if moves[shift] != SHIFT or moves[shift - 1] not in (LEFT, RIGHT):
            continue
        needed = shift + 1
        while moves[needed] == SHIFT or steps[needed, STACK_DEPTH] > steps[shift, STACK_DEPTH] + 1:
            needed += 1
        due, top = shift - 1, steps[needed, TOP]
        if moves[needed] != SWAP and max(steps[due, TOP], steps[due, SECOND]) < top:
            detours.append((due, shift, needed))
    if not detours:
        return moves, moves
    due, shift, needed = detours[int(chance * len(detours))]
    followed = np.concatenate((
        moves[:due],
        moves[shift:needed],
        np.array([SWAP, SWAP, SHIFT, SHIFT]),
        moves[due:shift],
        np.full(1, LEFT + RIGHT - moves[needed]),  # the two words have changed sides
        moves[needed + 1 :],
    ))  # fmt: skip
    learned = followed.copy()
    learned[due] = moves[due]
    return followed, learned
