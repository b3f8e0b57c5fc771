"""The probability that a word's head and label are both right, and how it is written."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence

Floats = NDArray[np.floating]

DOUBTFUL_BELOW = 0.5
KEY, HIGHLIGHT = "Confidence=", "# highlight tokens ="
EVIDENCE = ("head", "relation", "tag", "agreement", "constant")


def evidence(head: Floats, relation: Floats, tag: Floats, agreed: NDArray[np.bool_]) -> Floats:
    """(words, EVIDENCE), from the network's own chances and whether its two decoders agree."""
    chances = np.stack([head, relation, tag], 1).clip(1e-3, 1 - 1e-3)
    return np.column_stack([np.log(chances / (1 - chances)), agreed, np.ones_like(head)])


def probability(found: Floats, calibration: list[float]) -> Floats:
    """A calibration is a logistic regression: one weight for each kind of evidence."""
    return 1 / (1 + np.exp(-found @ calibration))


def marked(sentence: Sentence, chances: list[float]) -> Sentence:
    """With `Confidence=` in MISC, and the comment by which ConlluEditor shows doubtful words."""
    misc = []
    for old, chance in zip(sentence.misc, chances, strict=True):
        others = [part for part in old.split("|") if old != BLANK and not part.startswith(KEY)]
        misc.append("|".join([*others, f"{KEY}{chance:.2f}"]))
    comments = [comment for comment in sentence.comments if not comment.startswith(HIGHLIGHT)]
    if doubtful := [str(n) for n, c in enumerate(chances, 1) if round(c, 2) < DOUBTFUL_BELOW]:
        comments.append(" ".join([HIGHLIGHT, *doubtful]))
    return replace(sentence, misc=tuple(misc), comments=tuple(comments))
