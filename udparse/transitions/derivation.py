"""The moves that teach a batch of trees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from udparse.corpus.sentence import Sentence
from udparse.corpus.trees import single_rooted
from udparse.transitions.batched import Trace, trace
from udparse.transitions.oracle import exploratory_oracle, static_oracle
from udparse.transitions.system import Ints


class Derivation(NamedTuple):
    words: Ints  # the batch's rows that are in whole trees: only those have an oracle
    trace: Trace  # of the moves to follow
    moves: Ints  # to learn


def derive(
    sentences: Sequence[Sentence], explorer: np.random.Generator | None = None
) -> Derivation | None:
    """By the static oracle or, given random numbers, the exploratory one."""
    lengths = np.array(list(map(len, sentences)))
    whole = np.array([sentence.has_tree for sentence in sentences])
    if not whole.any():
        return None
    trees = [np.array(single_rooted(s.heads)) for s in sentences if s.has_tree]
    if explorer:
        chances = explorer.random(len(trees)).tolist()
        followed, learned = zip(*map(exploratory_oracle, trees, chances), strict=True)
    else:
        followed = learned = tuple(map(static_oracle, trees))
    words = np.flatnonzero(np.repeat(whole, lengths))
    return Derivation(words, trace(followed, lengths[whole]), np.concatenate(learned))
