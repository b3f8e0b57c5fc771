"""The letters and the features of a word's form."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from anyascii import anyascii

from udparse.evidence.keys import Keys, packed, unpacked

LONGEST_WORD = 32  # of a longer word, the network reads the two ends
FEATURES = WORD, LATIN, SHAPE, LAST_1, LAST_2, LAST_3, LAST_4, FIRST_2, FIRST_4 = range(9)


def clip(word: str) -> str:
    half = LONGEST_WORD // 2
    return word if len(word) <= LONGEST_WORD else word[:half] + word[-half:]


def letters(word: str, romanise: bool) -> str:
    """What the character CNN reads."""
    return clip(anyascii(word) or word) if romanise else word


def spelling_keys(words: Iterable[str]) -> Keys:
    """-> (words, FEATURES)"""
    return unpacked(map(_features, words), len(FEATURES))


@lru_cache(maxsize=1 << 16)
def _features(word: str) -> bytes:
    """The word and its last letter as they are spelt, its romanised affixes, and its shape."""
    word = clip(word)
    lower = word.lower()
    latin = anyascii(lower).lower() or lower
    features = (
        f"={lower}",
        f"~{latin}",
        f"#{_shape(''.join(map(_kind, word)))}",
        f"${lower[-1:]}",
        f"2{latin[-2:]}",
        f"3{latin[-3:]}",
        f"4{latin[-4:]}",
        f"<{latin[:2]}",
        f"^{latin[:4]}",
    )
    return packed(features)


@cache
def _kind(c: str) -> str:
    return "A" if c.isupper() else "9" if c.isdigit() else "a" if c.isalpha() else c


@lru_cache(maxsize=4096)
def _shape(kinds: str) -> str:
    return re.sub(r"(.)\1+", r"\1\1", kinds)
