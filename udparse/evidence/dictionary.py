"""A dictionary as the network reads it: the parts of speech of the entries that a word matches."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import TAGS
from udparse.evidence import glosses
from udparse.evidence.keys import Index, Keys, key
from udparse.evidence.spelling import clip

SHORTEST_STEM = 3
LONGEST_ENDING = 3  # that a headword may lose, as an infinitive does
LONGEST_PREFIX = 6
# A match is a set of bits: its tags, whether they were guessed from a gloss, and that it exists.
GUESSED, FOUND = 1 << len(TAGS), 2 << len(TAGS)
BITS = len(TAGS) + 2
MATCHES = 4  # the whole word; a headword at its start; a stem at its start; a headword inside it
SIZE = MATCHES * (BITS + 2)


class Entry(Protocol):
    @property
    def headword(self) -> str: ...
    @property
    def tags(self) -> Sequence[str]: ...
    @property
    def gloss(self) -> str: ...
    @property
    def forms(self) -> Sequence[str]: ...


@dataclass(frozen=True)
class Dictionary:
    index: Index  # of whole words, headwords and stems, each marked as which it is
    matches: NDArray[np.uint32]

    @classmethod
    def of(cls, entries: Iterable[Entry], gloss_words: glosses.GlossWords) -> "Dictionary":
        matches: dict[str, int] = defaultdict(int)
        for entry in entries:
            match = FOUND | (_bits(entry.tags) or _guessed(entry.gloss, gloss_words))
            headword = _plain(entry.headword)
            for form in headword, *map(_plain, entry.forms):
                matches[f"={form}"] |= match
            matches[f"+{headword}"] |= match
            for end in range(max(SHORTEST_STEM, len(headword) - LONGEST_ENDING), len(headword)):
                matches[f"~{headword[:end]}"] |= match
        keys: Keys = np.fromiter(map(key, matches), np.uint64)
        order = np.argsort(keys)
        return cls(Index(keys[order]), np.fromiter(matches.values(), np.uint32)[order])

    def look_up(self, words: Sequence[str]) -> NDArray[np.float32]:
        """-> (words, SIZE): each match's bits, its length, and the length of the rest."""
        distinct = {word: row for row, word in enumerate(dict.fromkeys(words))}
        found = np.array([self._match(_plain(word)) for word in distinct], np.int64)
        bits = found[..., :1] >> np.arange(BITS) & 1
        lengths = np.log1p(found[..., 1:]) / 2
        table = np.concatenate([bits, lengths], 2, dtype=np.float32).reshape(-1, SIZE)
        return table[[distinct[word] for word in words]]

    @cached_property
    def _by_key(self) -> dict[int, int]:
        return dict(zip(self.index.keys.tolist(), self.matches.tolist(), strict=True))

    def _match(self, word: str) -> list[tuple[int, int, int]]:
        size = len(word)
        starts = [word[:end] for end in range(size - 1, 1, -1)]
        insides = (
            word[start : start + length]
            for length in range(size - 1, SHORTEST_STEM, -1)
            for start in range(1, min(LONGEST_PREFIX, size - length) + 1)
        )
        # Having no entry for a word is evidence too, so its length marks that it was looked up.
        whole = self._by_key.get(key(f"={word}"), 0), size, 0
        return [
            whole,
            self._first("+", starts, size),
            self._first("~", [word, *starts], size),
            self._first("+", insides, size),
        ]

    def _first(self, kind: str, parts: Iterable[str], size: int) -> tuple[int, int, int]:
        for part in parts:
            if match := self._by_key.get(key(kind + part)):
                return match, len(part), size - len(part)
        return 0, 0, 0


def _plain(word: str) -> str:
    return clip(unicodedata.normalize("NFC", word).casefold().strip("-= "))


def _bits(tags: Iterable[str]) -> int:
    return sum(1 << glosses.TAG_NUMBERS[tag] for tag in set(tags) & TAGS)


def _guessed(gloss: str, gloss_words: glosses.GlossWords) -> int:
    """The usual tags of the first sense: `to fish` is a verb, and `big fish` a noun."""
    sense = gloss.replace(";", ",").partition(",")[0]
    words = glosses.analyse(sense).words
    if not words:
        return 0
    if words[0] == "to" and words[1:]:
        return GUESSED | _bits(["VERB"])
    shares = gloss_words.tags(np.array([key(words[-1])], np.uint64))[0]
    return GUESSED | sum(1 << int(tag) for tag in np.flatnonzero(shares > 0.2))
