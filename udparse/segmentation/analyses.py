"""An analysis is a token's folded words in one string.

`WORDS` parts those of a multiword token, and `TOKENS` parts tokens whose boundary is inside an
atom, as in `do` and `n't`.
"""

import unicodedata
from itertools import accumulate, pairwise
from typing import NamedTuple

from udparse.segmentation.characters import folded

WORDS, TOKENS = "\t", "\n"


class Split(NamedTuple):
    words: list[str]
    multiword: bool  # or else each word is a token


def words_of(analysis: str) -> list[str]:
    return analysis.replace(TOKENS, WORDS).split(WORDS)


def spelled(token: str, analysis: str) -> Split:
    """An analysis in the token's own letters, or at least in its case."""
    words, composed = words_of(analysis), unicodedata.normalize("NFC", token)
    if "".join(words) == folded(token) and sum(map(len, words)) == len(composed):
        words = [composed[a:b] for a, b in pairwise([0, *accumulate(map(len, words))])]
    elif token.isupper() and len(composed) > 1:
        words = [word.upper() for word in words]
    elif token[0].isupper():
        words[0] = words[0].capitalize()
    if composed != token:
        words = [unicodedata.normalize("NFD", word) for word in words]
    return Split(words, WORDS in analysis or "".join(words) != token)
