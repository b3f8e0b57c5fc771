"""An interlinear gloss, taken apart into words of the gloss language and grammatical labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK, TAGS
from udparse.corpus.sentence import Sentence
from udparse.evidence.keys import Index, Keys, key, packed, unpacked

LONGEST_GLOSS = 200  # characters
MOST_LABELS = 7
PIECE = regex.compile(r"\p{N}+|\p{L}[\p{L}\p{M}]*")
# The columns of `gloss_keys`. The labels follow them, one by one.
FIRST_WORD, LAST_WORD, ALL_LABELS, LAST_LABEL, ENDING, PATTERN, FIRST_LABEL = range(7)
WIDTH = FIRST_LABEL + MOST_LABELS
TAG_NUMBERS = {tag: number for number, tag in enumerate(sorted(TAGS))}


class Gloss(NamedTuple):
    words: list[str]  # of the gloss language, in lower case
    labels: list[str]  # each in one spelling: ERG for erg and ergative
    pattern: str  # =Lw for `=DEF.house`


@cache
def label_spellings() -> dict[str, str]:
    """The usual spellings of grammatical labels, in lower case, and the label that each means."""
    table = Path(__file__).with_name("gloss_labels.tsv").read_text(encoding="utf-8")
    rows = [line.split() for line in table.splitlines()[1:]]
    return {spelling.lower(): row[0] for row in rows for spelling in row}


def analyse(gloss: str) -> Gloss:
    """A piece such as `past` or `top` is a label, and a word too if the gloss has no other."""
    words, labels, doubtful, kinds = [], [], [], []
    for piece in PIECE.findall(gloss[:LONGEST_GLOSS]):
        label = label_spellings().get(piece.lower())
        in_capitals = piece.isupper() and piece != "I"
        if label or in_capitals:
            labels.append(label or piece)
            kinds.append("L")
            if piece.isalpha() and not in_capitals:
                doubtful.append(piece.lower())
        else:
            words.append(piece.lower())
            kinds.append("W" if piece[0].isupper() else "w")
    if not any(map(str.isdigit, labels)):
        words = words or doubtful
    order = "".join(kind for kind, _ in groupby(kinds))[:4]
    pattern = gloss.startswith(("=", "-")) * "=" + order + gloss.endswith(("=", "-")) * "="
    return Gloss(words, list(dict.fromkeys(labels)), pattern)


def glosses_of(sentence: Sentence) -> Sequence[str]:
    """Each word's gloss, followed by that of its morphs where that says more."""
    words, morphs = sentence.layer("gloss"), sentence.layer("morph_gloss")
    if not any(morphs):
        return words
    pairs = zip(words, morphs, strict=True)
    return [morph if word in morph else f"{word} {morph}".strip() for word, morph in pairs]


def gloss_keys(glosses: Iterable[str]) -> Keys:
    """-> (words, WIDTH), all absent for a word with no gloss."""
    return unpacked(map(_features, glosses), WIDTH)


def category_keys(categories: Iterable[str]) -> Keys:
    """-> (words, 1)"""
    return unpacked(map(_category, categories), 1)


@lru_cache(maxsize=1 << 16)
def _features(gloss: str) -> bytes:
    if gloss in ("", BLANK):
        return packed(("",) * WIDTH)
    words, labels, pattern = analyse(gloss)
    features = [""] * WIDTH
    features[PATTERN] = f"pattern {pattern}"
    if words:
        features[FIRST_WORD] = words[0]
        features[LAST_WORD] = words[-1] if words[-1] != words[0] else ""
        features[ENDING] = f"ending {words[0][-3:]}"
    if labels:
        features[ALL_LABELS] = f"labels {' '.join(labels)}"
        features[LAST_LABEL] = f"last {labels[-1]}"
    for column, label in enumerate(labels[-MOST_LABELS:], FIRST_LABEL):
        features[column] = f"label {label}"
    return packed(tuple(features))


@lru_cache(maxsize=4096)
def _category(category: str) -> bytes:
    return packed((category and f"category {category.lower().strip('. ')}",))


@dataclass(frozen=True)
class GlossWords:
    """The tags that the words of the gloss languages usually have."""

    index: Index = field(default_factory=Index)
    # (1 + words, tags), out of 255. They sum to less for a word that was rarely seen.
    shares: NDArray[np.uint8] = field(default_factory=lambda: np.zeros((1, len(TAGS)), np.uint8))

    @classmethod
    def count(cls, tagged: Counter[tuple[str, str]]) -> "GlossWords":
        """From how often each word has each tag."""
        keys = np.array([key(word) for word, _ in tagged], np.uint64)
        index = Index().extended(keys)
        counts = np.zeros((1 + len(index), len(TAGS)))
        columns = np.array([TAG_NUMBERS[tag] for _, tag in tagged], int)
        np.add.at(counts, (index.rows(keys), columns), list(tagged.values()))
        shares = 255 * counts / (counts.sum(1, keepdims=True) + 0.5)
        return cls(index, shares.round().astype(np.uint8))

    def tags(self, keys: Keys) -> NDArray[np.float32]:
        """-> (*keys.shape, tags)"""
        return np.divide(self.shares[self.index.rows(keys)], 255, dtype=np.float32)
