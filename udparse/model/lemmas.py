"""A word's lemma if it is known, and otherwise the lemmas that edit scripts offer for it."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple
from zlib import crc32

import numpy as np

from udparse.corpus.labels import BLANK
from udparse.transitions.system import Ints

BUCKETS, CUES = 1 << 13, 5
LONGEST_EDITED = 64  # characters
MOST_CUTS, MOST_CANDIDATES = 16, 48


class Edit(NamedTuple):
    """What a word loses and gains at each end."""

    prefix: str
    new_prefix: str
    suffix: str
    new_suffix: str

    @classmethod
    def between(cls, word: str, lemma: str) -> "Edit":
        start, lemma_start, size = 0, 0, len(commonprefix([word, lemma]))  # noqa: RUF071
        if size < min(3, len(word), len(lemma)):
            start, lemma_start, size = SequenceMatcher(None, word, lemma).find_longest_match()
        ends = word[start + size :], lemma[lemma_start + size :]
        return cls(word[:start], lemma[:lemma_start], *ends)

    def apply(self, word: str) -> str:
        stem = word[len(self.prefix) : len(word) - len(self.suffix)]
        return self.new_prefix + stem + self.new_suffix


class Candidates(NamedTuple):
    lemmas: list[str]
    cues: Ints  # (lemmas, CUES), hashed: what the network judges each by


def tidy_lemma(lemma: str) -> str:
    """As the validator wants it: composed, with single spaces, and none at its ends."""
    return unicodedata.normalize("NFC", " ".join(lemma.split()))


def lower(word: str) -> str:
    """As long as the word, which `str.lower` is not for the Turkish İ."""
    return word.replace("İ", "i").lower()


class Lemmatiser:
    """An edit or a lemma speaks for a word only if some other word shows it.

    So a word of the training set gets the candidates that it would get as a new word.
    """

    def __init__(self, known: dict[str, dict[str, str]]) -> None:
        """`known` holds each word's lemma under each of its tags."""
        self.known = known
        self.words_of: dict[str, set[str]] = defaultdict(set)
        self.edits: dict[str, dict[Edit, set[str]]] = defaultdict(lambda: defaultdict(set))
        for word, lemmas in known.items():
            for lemma in map(lower, lemmas.values()):
                self.words_of[lemma].add(lower(word))
                if len(word) + len(lemma) <= 2 * LONGEST_EDITED:
                    edit = Edit.between(lower(word), lemma)
                    self.edits[edit.suffix][edit].add(lower(word))
        # A cut that serves many endings is tried on unseen ones too.
        edits = (edit for group in self.edits.values() for edit in group)
        cuts = Counter((len(e.suffix), e.new_suffix) for e in edits if not e.prefix + e.new_prefix)
        self.cuts = [cut for cut, endings in cuts.most_common(MOST_CUTS) if endings > 1]
        self.candidates = lru_cache(maxsize=1 << 15)(self._candidates)

    def look_up(self, word: str, tag: str) -> str:
        """Empty for a word that is not known with this tag."""
        for spelling in word, lower(word):
            lemmas = self.known.get(spelling, {})
            if lemma := lemmas.get(tag) or lemmas.get(BLANK):
                return lemma
        return ""

    def _candidates(self, word: str) -> Candidates:
        small = lower(word)
        found: dict[str, tuple[str, ...]] = {}
        for edit in self._edits(small):
            plain = edit.apply(small)
            attested = _others(self.words_of.get(plain), small)
            end = len(small) - len(edit.suffix)
            cues = (
                "\t".join(edit),
                f"{len(edit.suffix)} {edit.new_prefix} {edit.new_suffix} {min(end, 8)}",
                f"{small[max(end - 1, 0) : end]}|{edit.suffix[:2]}|{edit.new_suffix}",
                f"${plain[-2:]}",
            )
            casings = [plain] if word == small else [plain, edit.apply(word), _title(plain, word)]
            for casing, lemma in enumerate(casings):
                found.setdefault(
                    tidy_lemma(lemma) or word, (*cues, f"{casing} {attested} {not any(edit)}")
                )
            if len(found) >= MOST_CANDIDATES:
                break
        hashes = [crc32(cue.encode()) for cues in found.values() for cue in cues]
        return Candidates(list(found), np.reshape(hashes, (-1, CUES)) % BUCKETS)

    def _edits(self, word: str) -> Iterator[Edit]:
        """Those that leave a stem, the longest endings first."""
        yield Edit("", "", "", "")
        if len(word) > LONGEST_EDITED:
            return
        for end in range(1, len(word) + 1):
            for edit, words in self.edits.get(word[end:], {}).items():
                if len(edit.prefix) < end and word.startswith(edit.prefix) and _others(words, word):
                    yield edit
        for size, new_suffix in self.cuts:
            if size < len(word):
                yield Edit("", "", word[len(word) - size :], new_suffix)


def _others(words: set[str] | None, word: str) -> bool:
    return words is not None and len(words) > (word in words)


def _title(lemma: str, word: str) -> str:
    return (word[0] if lower(word[0]) == lemma[0] else lemma[0].upper()) + lemma[1:]
