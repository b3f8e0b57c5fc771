import itertools

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from udparse.corpus.trees import cycles
from udparse.transitions import system
from udparse.transitions.oracle import exploratory_oracle, static_oracle
from udparse.transitions.system import LEFT, MOVES, RIGHT, ROOT, SHIFT, SWAP


@st.composite
def trees(draw, longest=25):
    order = draw(st.integers(1, longest).flatmap(lambda n: st.permutations(range(1, n + 1))))
    heads = [0] * len(order)
    for place, word in enumerate(order[1:], 1):
        heads[word - 1] = order[draw(st.integers(0, place - 1))]
    return heads


def all_trees(length):
    for heads in itertools.product(range(length + 1), repeat=length):
        if heads.count(0) == 1 and not any(cycles(heads)):
            yield list(heads)


def built_by(moves, length):
    state, heads = system.start(length), [None] * length
    for move in moves:
        assert system.legal(state, move)
        word, head = system.apply(state, move)
        if move in (LEFT, RIGHT, ROOT):
            heads[word] = head + 1
    assert not any(system.legal(state, move) for move in range(len(MOVES)))
    return heads


def test_both_oracles_rebuild_every_short_tree():
    for heads in itertools.chain(*map(all_trees, range(1, 7))):
        assert built_by(static_oracle(np.array(heads)), len(heads)) == heads
        for chance in (0.0, 0.4, 0.99):
            assert built_by(exploratory_oracle(np.array(heads), chance)[0], len(heads)) == heads


@given(trees(), st.floats(0, 1, exclude_max=True))
def test_both_oracles_rebuild_any_tree(heads, chance):
    followed, learned = exploratory_oracle(np.array(heads), chance)
    assert built_by(static_oracle(np.array(heads)), len(heads)) == heads
    assert built_by(followed, len(heads)) == heads
    assert list(followed[followed != learned]) in ([], [SHIFT])


def test_the_dissertations_example_recovers_by_two_swaps():
    the_cat_napped = np.array([2, 3, 0, 3])
    followed, learned = exploratory_oracle(the_cat_napped, 0.0)
    assert list(followed[:3]) == [SHIFT, SHIFT, SHIFT]
    assert learned[2] == LEFT
    assert list(followed).count(SWAP) == 2
    assert [MOVES[move] for move in static_oracle(the_cat_napped)] == (
        ["shift", "shift", "left", "shift", "left", "shift", "right", "root"]
    )


@given(st.integers(1, 20), st.randoms())
def test_any_legal_sequence_ends_in_one_tree(length, random):
    state, moves = system.start(length), []
    while options := [move for move in range(len(MOVES)) if system.legal(state, move)]:
        moves.append(random.choice(options))
        system.apply(state, moves[-1])
        assert len(moves) <= length * (length + 1)
    heads = built_by(moves, length)
    assert heads.count(0) == 1
    assert not any(cycles(heads))
