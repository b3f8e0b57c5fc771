"""An analysis is a token's folded words in one string.

`WORDS` parts those of a multiword token, and `TOKENS` parts tokens whose boundary is inside an
atom, as in `do` and `n't`.
"""

import unicodedata
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from udparse.corpus.bound import bare
from udparse.segmentation.characters import folded

WORDS, TOKENS = "\t", "\n"


class Split(NamedTuple):
    words: list[str]
    multiword: bool  # or else each word is a token


def words_of(analysis: str) -> list[str]:
    return analysis.replace(TOKENS, WORDS).split(WORDS)


@lru_cache(maxsize=1 << 15)
def spelled(token: str, analysis: str) -> Split:
    """An analysis in the token's own letters, or at least in its case."""
    composed = unicodedata.normalize("NFC", token)
    words = words_of(analysis)
    words = _in_own_letters(composed, words) or _in_own_case(composed, words)
    if composed != token:
        words = [unicodedata.normalize("NFD", word) for word in words]
    return Split(words, multiword=WORDS in analysis or "".join(words) != token)


def _in_own_letters(token: str, words: list[str]) -> list[str] | None:
    """If the words spell the token, with or without the marks that bind them."""
    for pieces in words, list(map(bare, words)):
        if "".join(pieces) == folded(token) and sum(map(len, pieces)) == len(token):
            spans = pairwise(accumulate(map(len, pieces), initial=0))
            return [
                word.replace(piece, token[start:end], 1)
                for word, piece, (start, end) in zip(words, pieces, spans, strict=True)
            ]
    return None


def _in_own_case(token: str, words: list[str]) -> list[str]:
    if token.isupper() and len(token) > 1:
        return [word.upper() for word in words]
    if token[0].isupper():
        return [words[0].capitalize(), *words[1:]]
    return words
