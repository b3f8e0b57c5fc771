"""How confidence is written into CoNLL-U."""

from dataclasses import replace

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence

DOUBTFUL_BELOW = 0.5
KEY, HIGHLIGHT = "Confidence=", "# highlight tokens ="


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
