"""A word's lemma if it is known, and otherwise the lemmas that edit scripts offer for it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain, product
from os.path import commonprefix
from struct import pack
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK
from udparse.corpus.sentence import Sentence

BUCKETS, CUES = 1 << 13, 5
LONGEST_EDITED = 64  # characters
MOST_CUTS, MOST_CANDIDATES = 16, 48
DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
# Web and mail addresses, and the handles and hashtags of social media.
ADDRESS = re.compile(
    r"://|\w@[\w-]{1,63}\.\w|^(?:www\.|[@#]\w)|\w\.(?:[a-z]{2,6}/|(?:com|org|net)$)"
)
UNCHANGED = "", "", "", ""
# A cue for each kind of candidate: its letter case, whether it is a known lemma, and if unedited.
KINDS = {
    kind: pack("I", crc32("{} {} {}".format(*kind).encode()))
    for kind in product(range(3), *[(False, True)] * 2)
}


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


class Candidates(NamedTuple):
    """Packed, since those of many words are kept."""

    joined: str
    cues: bytes  # CUES hashes for each lemma: what the network judges it by

    @property
    def lemmas(self) -> list[str]:
        return self.joined.split("\t")


class Offer(NamedTuple):
    """The candidates of some of a batch's words, as a network reads them."""

    words: NDArray[np.int64]  # rows of the batch
    counts: NDArray[np.int64]  # of each word's candidates
    cues: NDArray[np.int64]  # (candidates, CUES)

    @classmethod
    def of(cls, offered: dict[int, Candidates]) -> "Offer":
        counts = np.array([len(each.cues) // (4 * CUES) for each in offered.values()])
        hashes = np.frombuffer(b"".join(each.cues for each in offered.values()), np.uint32)
        cues = hashes.astype(np.int64).reshape(-1, CUES) % BUCKETS
        return cls(np.array(list(offered)), counts, cues)


def tidy_lemma(lemma: str) -> str:
    """As the validator wants it: composed, with single spaces, and none at its ends."""
    return unicodedata.normalize("NFC", " ".join(lemma.split()))


def taught_lemmas(sentence: Sentence) -> tuple[str, ...]:
    """Without those of misspelt words, and of words typed in pieces: they are another word's."""
    arcs = zip(sentence.heads, sentence.deprels, strict=True)
    in_pieces = {head for head, relation in arcs if relation == "goeswith"}
    lemmas = []
    for word, (lemma, feats) in enumerate(zip(sentence.lemmas, sentence.feats, strict=True), 1):
        misspelt = word in in_pieces or "typo=yes" in feats.lower()
        lemmas.append(BLANK if misspelt else tidy_lemma(lemma) or BLANK)
    return tuple(lemmas)


def lower_dotted(word: str) -> str:
    """As long as the word, which `str.lower` is not for the Turkish İ."""
    return word.replace("İ", "i").lower()


def lower_dotless(word: str) -> str:
    """For Turkish and the alphabets like it."""
    return lower_dotted(word.replace("I", DOTLESS_I))


class Lemmatiser:
    """An edit or a lemma speaks for a word only if some other word shows it.

    So a word of the training set gets the candidates that it would get as a new word.
    """

    def __init__(self, known: dict[str, dict[str, str]]) -> None:
        """`known` holds each word's lemma under each of its tags."""
        self.known = known
        letters = "".join(known)
        dotless = letters.count(DOTLESS_I) > letters.count("i") / 10
        self.lower = lower = lower_dotless if dotless else lower_dotted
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

    def lemmatise(
        self, words: Sequence[str], tags: Sequence[str], score: Callable[[Offer], NDArray]
    ) -> list[str]:
        """A known word is looked up. For any other, the network chooses among edit scripts."""
        lemmas = list(map(self.look_up, words, tags))
        offered = {at: self.candidates(words[at]) for at, lemma in enumerate(lemmas) if not lemma}
        if offered:
            choices = score(Offer.of(offered)).argmax(1).tolist()
            for (at, candidates), choice in zip(offered.items(), choices, strict=True):
                lemmas[at] = tidy_lemma(candidates.lemmas[choice]) or words[at]
        return lemmas

    def examples(self, sentences: Sequence[Sentence]) -> tuple[Offer, NDArray[np.int64]]:
        """The distinct words whose lemma is among their candidates, and its place among them."""
        pairs = chain.from_iterable(zip(s.spellings, s.lemmas, strict=True) for s in sentences)
        offered, gold = {}, []
        for (word, lemma), at in {pair: at for at, pair in enumerate(pairs)}.items():
            if lemma != BLANK and lemma in (lemmas := self.candidates(word).lemmas):
                offered[at] = self.candidates(word)
                gold.append(lemmas.index(lemma))
        return Offer.of(offered), np.array(gold)

    def look_up(self, word: str, tag: str) -> str:
        """Empty for a word that is not known with this tag. An address is its own lemma."""
        if lemma := self._known(word, tag):
            return lemma
        if not word.isalpha() and ADDRESS.search(word):
            return word
        return self._known(self.lower(word), tag) or self._known(lower_dotted(word), tag)

    def _known(self, word: str, tag: str) -> str:
        lemmas = self.known.get(word, {})
        return lemmas.get(tag) or lemmas.get(BLANK, "")

    def _candidates(self, word: str) -> Candidates:
        """Most of the time of a text with many new words goes here, so the loop is kept lean."""
        small = self.lower(word)
        size, has_capitals = len(small), word != small
        cues: dict[str, bytes] = {}  # by lemma
        for edit in self._edits(small):
            prefix, new_prefix, suffix, new_suffix = edit
            start, end = len(prefix), size - len(suffix)
            plain = new_prefix + small[start:end] + new_suffix
            if plain in cues and not has_capitals:
                continue
            shared = _edit_cues(edit, end if end < 8 else 8) + _joint_cues(
                small[end - 1 : end + 2], new_suffix, plain[-2:]
            )
            attested = plain in self.words_of and _others(self.words_of[plain], small)
            cues.setdefault(plain, shared + KINDS[0, attested, plain == small])
            if has_capitals:
                as_typed = new_prefix + word[start:end] + new_suffix
                cues.setdefault(as_typed, shared + KINDS[1, attested, plain == small])
                title = _title(plain, word, small)
                cues.setdefault(title, shared + KINDS[2, attested, plain == small])
            if len(cues) >= MOST_CANDIDATES:
                break
        return Candidates("\t".join(cues), b"".join(cues.values()))

    def _edits(self, word: str) -> list[tuple[str, str, str, str]]:
        """Those that leave a stem, the longest endings first."""
        if len(word) > LONGEST_EDITED:
            return [UNCHANGED]
        seen = [
            edit
            for end in range(1, len(word) + 1)
            if (edits := self.edits.get(word[end:]))
            for edit, words in edits.items()
            if word.startswith(edit.prefix, 0, end - 1) and _others(words, word)
        ]
        size = len(word)
        cuts = [("", "", word[size - cut :], new) for cut, new in self.cuts if cut < size]
        return [UNCHANGED, *seen, *cuts]


@lru_cache(maxsize=1 << 14)
def _edit_cues(edit: tuple[str, str, str, str], stem_end: int) -> bytes:
    _, new_prefix, suffix, new_suffix = edit
    shape = f"{len(suffix)} {new_prefix} {new_suffix} {stem_end}"
    return pack("2I", crc32("\t".join(edit).encode()), crc32(shape.encode()))


@lru_cache(maxsize=1 << 15)
def _joint_cues(cut: str, new_suffix: str, ending: str) -> bytes:
    """`cut` is the stem's last letter, and the first two that are taken off after it."""
    joint = f"{cut[0]}|{cut[1:]}|{new_suffix}"
    return pack("2I", crc32(joint.encode()), crc32(f"${ending}".encode()))


def _others(words: set[str], word: str) -> bool:
    return len(words) > (word in words)


def _title(lemma: str, word: str, small: str) -> str:
    return (word[0] if small[0] == lemma[0] else lemma[0].upper()) + lemma[1:]
