"""Sentences as arrays. A batch is flat: one row a word, sentence after sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK, ROOT, universal
from udparse.corpus.sentence import Sentence
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.vocabulary import UNSPECIFIED, Vocabulary, clip, features, letters
from udparse.transitions.system import Ints

UNLABELLED = -1
PADDING, UNKNOWN, BOUNDARY, FIRST_CHARACTER = range(4)


class Spellings(NamedTuple):
    """Distinct words."""

    characters: Ints  # word after word, each between boundary marks
    lengths: Ints  # (words,)
    features: Ints  # (words, features); 0 where unknown


@dataclass
class Batch:
    """Arrays of one entry a word, but for `lengths`."""

    lengths: Ints
    words: Ints  # rows of the `Spellings`
    tags: Ints
    heads: Ints
    relations: Ints
    sources: Ints
    dependents: NDArray[np.bool_]  # words whose given label says that they are not the root
    sentences: Sequence[Sentence]

    @cached_property
    def sentence(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def first(self) -> Ints:
        """The row of the first word of each word's sentence."""
        return (np.cumsum(self.lengths) - self.lengths)[self.sentence]

    @cached_property
    def position(self) -> Ints:
        return np.arange(len(self.words)) - self.first

    def split(self, array: np.ndarray) -> list[np.ndarray]:
        return np.split(array, np.cumsum(self.lengths)[:-1])


class Batcher:
    def __init__(self, vocabulary: Vocabulary, architecture: Architecture) -> None:
        self.architecture = architecture
        self.characters = numbered(vocabulary.characters, FIRST_CHARACTER)
        self.features = numbered(vocabulary.features, 1)
        self.tags = numbered(vocabulary.tags)
        self.relations = numbered(vocabulary.relations)
        if vocabulary.relations == [UNSPECIFIED]:  # training must compose what prediction will
            self.relations[BLANK] = 0
        self.sources = numbered(vocabulary.sources, 1)
        self._spell = lru_cache(maxsize=1 << 16)(self._spell_anew)

    def spell(self, sentences: Iterable[Sentence]) -> tuple[Spellings, dict[str, int]]:
        """The distinct words of the sentences, and the row of each."""
        rows = numbered(dict.fromkeys(chain.from_iterable(s.spellings for s in sentences)))
        characters, word_features = zip(*map(self._spell, map(clip, rows)), strict=True)
        lengths = np.fromiter(map(len, characters), np.int64)
        return Spellings(
            _flat(characters), lengths, _flat(word_features).reshape(len(rows), -1)
        ), rows

    def batch(self, sentences: Sequence[Sentence], rows: dict[str, int], gold: bool) -> Batch:
        """Without `gold`, the annotation is left out, but for a delexicalised model's tags."""
        lengths = np.fromiter(map(len, sentences), np.int64)
        words = _flat(map(rows.__getitem__, s.spellings) for s in sentences)
        tags = heads = relations = np.full(len(words), UNLABELLED)
        dependents = np.zeros(len(words), bool)
        if gold or self.architecture.delexicalized:
            tags = _flat(map(self.tags.get, s.upos, repeat(UNLABELLED)) for s in sentences)
        if gold:
            heads = _flat(s.heads for s in sentences)
            relations = _flat(map(self._relation, s.deprels) for s in sentences)
            dependents = _flat((r not in (BLANK, ROOT) for r in s.deprels) for s in sentences) > 0
        sources = np.zeros_like(words)
        return Batch(lengths, words, tags, heads, relations, sources, dependents, sentences)

    def _relation(self, label: str) -> int:
        return self.relations.get(label, self.relations.get(universal(label), UNLABELLED))

    def _spell_anew(self, word: str) -> tuple[tuple[int, ...], tuple[int, ...]]:
        known = map(self.characters.get, letters(word, self.architecture.romanise), repeat(UNKNOWN))
        names = features(word) if self.features else ()
        return (BOUNDARY, *known, BOUNDARY), tuple(map(self.features.get, names, repeat(0)))


def numbered(names: Iterable[str], first: int = 0) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, first)}


def _flat(rows: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), np.int64)
