"""What a few trees say of a language: how each word and affix is annotated, and its word order.

The base model has learned to read these counts, so it knows a new language before any training.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import RELATIONS, TAGS, universal
from udparse.corpus.sentence import Sentence
from udparse.evidence import glosses, spelling
from udparse.evidence.keys import Index, Keys, Rows

Floats = NDArray[np.float32]

MOST_WORDS = 4000  # that are counted: from more, the weights learn as much
RELATIVES_WORDS = 100
# The word's features whose uses are counted. Its category, if it has one, comes last.
OF_SPELLING = [
    spelling.WORD,
    spelling.SHAPE,
    spelling.LAST_1,
    spelling.LAST_2,
    spelling.LAST_3,
    spelling.FIRST_2,
    spelling.FIRST_4,
]
OF_GLOSS = [glosses.FIRST_WORD, glosses.ALL_LABELS]
FEATURES = len(OF_SPELLING) + len(OF_GLOSS) + 1
# What is counted of each: all its uses, then its tags, its relations and the side of its head.
COLUMNS = ["any", *sorted(TAGS), *sorted(RELATIONS), "head before", "head after"]
NUMBERS = {name: number for number, name in enumerate(COLUMNS)}
ANY, BEFORE, AFTER, UNCOUNTED = 0, len(COLUMNS) - 2, len(COLUMNS) - 1, len(COLUMNS)
SIZE = FEATURES * len(COLUMNS)
TYPOLOGY_SIZE = 2 * len(COLUMNS)


@dataclass(frozen=True)
class Lexicon:
    index: Index
    counts: Floats  # (1 + features, COLUMNS)
    sides: Floats  # (2, COLUMNS): the words whose head is before them, and the others

    @classmethod
    def count(
        cls, sentences: Sequence[Sentence], keys: Keys, relatives: Sequence[Floats] = ()
    ) -> "Lexicon":
        """`keys` is (words, FEATURES). The `word_order` of relatives counts as a few more trees."""
        index = Index().extended(keys.ravel())
        rows = index.rows(keys)
        weights = _weights(np.bincount(rows[:, 0])[rows[:, 0]])
        labels = _labels(sentences)
        counts = _tally(rows, labels, weights, 1 + len(index))
        counts[0] = 0
        sides = _sides(labels)
        if relatives:
            sides += RELATIVES_WORDS * np.mean(relatives, 0)
        return cls(index, counts, sides)

    def look_up(self, keys: Keys) -> Floats:
        """-> (words, SIZE): the share of each feature's uses that has each label."""
        return self._shares[self.index.rows(keys)].reshape(-1, SIZE)

    def look_up_without(self, sentences: Sequence[Sentence], keys: Keys) -> Floats:
        """For sentences that were counted: each as if it were new, by leaving its own words out."""
        rows = self.index.rows(keys)
        sentence = np.repeat(np.arange(len(sentences)), list(map(len, sentences)))
        pairs, groups = np.unique(sentence[:, None] * len(self.counts) + rows, return_inverse=True)
        weights = _weights(self.counts[rows[:, 0], ANY])
        own = _tally(groups, _labels(sentences), weights, len(pairs))
        others = (self.counts[pairs % len(self.counts)] - own).clip(0)
        return _shares(others)[groups].reshape(-1, SIZE)

    @cached_property
    def typology(self) -> Floats:
        """(TYPOLOGY_SIZE,): how common each tag and relation is, and which side its head is on."""
        before, after = self.sides
        words = self.sides[:, ANY].sum()
        shares = np.sqrt((before + after) / (words + 10))
        shares[ANY] = np.log1p(words) / 8
        return np.concatenate([shares, (after - before) / (after + before + 2) / 2])

    @cached_property
    def _shares(self) -> Floats:
        return _shares(self.counts)


def sample_to_count(sentences: Sequence[Sentence], words: int = MOST_WORDS) -> Sequence[Sentence]:
    """Sentences from all through a corpus, with about this many words at most."""
    share = min(words, MOST_WORDS) / max(sum(map(len, sentences)), 1)
    return [s for place, s in enumerate(sentences) if place * share % 1 < share]


def word_order(sentences: Sequence[Sentence]) -> Floats:
    """As `Lexicon.sides`, for each word."""
    sides = _sides(_labels(sentences))
    return sides / max(sides[:, ANY].sum(), 1)


def _sides(labels: Rows) -> Floats:
    attached = labels[labels[:, -1] != UNCOUNTED]
    return _tally(attached[:, -1:] - BEFORE, attached, np.ones((len(attached), 1)), 2)


def _shares(counts: Floats) -> Floats:
    """They sum to less for a feature that was rarely seen."""
    uses = counts[:, ANY]
    shares = counts / (uses[:, None] + 0.5)
    shares[:, ANY] = np.log1p(uses) / 3
    return shares


def _weights(uses: np.ndarray) -> np.ndarray:
    """(words, FEATURES). An affix counts each distinct word once, as a new word will be rare."""
    weights = np.ones((len(uses), FEATURES))
    weights[:, 1 : len(OF_SPELLING)] = 1 / np.maximum(uses, 1)[:, None]
    return weights


def _tally(rows: Rows, labels: Rows, weights: np.ndarray, size: int) -> Floats:
    """(size, COLUMNS): every label of a word is counted in every one of its rows."""
    width = UNCOUNTED + 1
    cells = rows[:, :, None] * width + labels[:, None, :]
    each = np.broadcast_to(weights[:, :, None], cells.shape)
    counts = np.bincount(cells.ravel(), each.ravel(), size * width)
    return counts.reshape(size, width)[:, :UNCOUNTED].astype(np.float32)


def _labels(sentences: Sequence[Sentence]) -> Rows:
    """(words, 4): the columns that each word counts in."""
    tags = np.fromiter(map(_column, chain.from_iterable(s.upos for s in sentences)), np.int64)
    relations = np.fromiter(map(_column, chain.from_iterable(s.deprels for s in sentences)), int)
    heads = np.fromiter(chain.from_iterable(s.heads for s in sentences), np.int64)
    ids = np.fromiter(chain.from_iterable(range(1, len(s) + 1) for s in sentences), np.int64)
    sides = np.where(heads <= 0, UNCOUNTED, np.where(heads < ids, BEFORE, AFTER))
    return np.stack([np.full_like(tags, ANY), tags, relations, sides], 1)


@lru_cache(maxsize=4096)
def _column(label: str) -> int:
    return NUMBERS.get(universal(label)) or UNCOUNTED
