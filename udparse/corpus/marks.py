"""How confidence is written into CoNLL-U, and read back."""

import re
from dataclasses import replace

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence

DOUBTFUL_BELOW = 0.5
KEY, HIGHLIGHT = "Confidence=", "# highlight tokens ="
CONFIDENCE = re.compile(rf"(?:^|\|){KEY}([01](?:\.[0-9]+)?)(?:\||$)")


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


def confidences(sentence: Sentence) -> dict[int, float]:
    """By word id, for the words that have one."""
    found = enumerate(map(CONFIDENCE.search, sentence.misc), 1)
    return {word: float(value[1]) for word, value in found if value}


def highlighted(sentence: Sentence) -> set[int]:
    named = (sentence.metadata.get("highlight tokens") or "").split()
    return {word for word in range(1, len(sentence) + 1) if str(word) in named}
