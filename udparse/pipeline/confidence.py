"""The probability that a word's head and label are both right."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

SUREST = 0.999
EVIDENCE = ("head", "relation", "tag", "agreement", "constant")


def evidence(head: Floats, relation: Floats, tag: Floats, agreed: NDArray[np.bool_]) -> Floats:
    """(words, EVIDENCE), from the network's own chances and whether its two decoders agree."""
    chances = np.stack([head, relation, tag], 1).clip(1 - SUREST, SUREST)
    return np.column_stack([np.log(chances / (1 - chances)), agreed, np.ones_like(head)])


def with_certain_head(found: Floats) -> Floats:
    found = found.copy()
    found[:, EVIDENCE.index("head")] = np.log(SUREST / (1 - SUREST))
    found[:, EVIDENCE.index("agreement")] = 1
    return found


def probability(found: Floats, calibration: list[float]) -> Floats:
    """A calibration is a logistic regression: one weight for each kind of evidence."""
    return 1 / (1 + np.exp(-found @ calibration))
