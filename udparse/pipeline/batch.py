"""Sentences as arrays. A batch is flat: one row a word, sentence after sentence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import Sentence
from udparse.evidence.language import Inputs
from udparse.evidence.spelling import clip, letters, spelling_keys
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.vocabulary import UNSPECIFIED, Vocabulary
from udparse.transitions.system import Ints

UNLABELLED = -1
PADDING, UNKNOWN, BOUNDARY, FIRST_CHARACTER = range(4)
DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])  # where each band begins
BANDS = 2 * len(DISTANCES) + 1
# What a network reads of a batch, beside its `inputs`.
LAYOUT = "words", "tags", "position", "grids", "cells", "candidates", "bands", "absent"


class Spellings(NamedTuple):
    """Distinct words."""

    characters: Ints  # word after word, each between boundary marks
    lengths: Ints  # (words,)
    features: Ints  # (words, features); 0 where unknown

    def windows(self, width: int) -> tuple[Ints, Ints]:
        """For each character, those around it in its word, and the row of that word."""
        owners = np.repeat(np.arange(len(self.lengths)), self.lengths)
        places = np.arange(len(self.characters)) + width * (owners + 1)
        spaced = np.full(places[-1] + width, PADDING)
        spaced[places] = self.characters
        return spaced[places[:, None] + np.arange(width) - width // 2], owners


@dataclass
class Batch:
    """Arrays of one entry a word, but for `lengths`."""

    lengths: Ints
    words: Ints  # rows of the `Spellings`
    tags: Ints
    heads: Ints
    relations: Ints
    sentences: Sequence[Sentence]
    inputs: Inputs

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

    @cached_property
    def cells(self) -> Ints:
        """(3, words): each word's place in each of the `grids`, and in the first one transposed."""
        backwards = self.lengths[self.sentence] - 1 - self.position
        in_time = np.stack([self.position, backwards]) * len(self.lengths) + self.sentence
        return np.vstack([in_time, self.sentence * self.lengths.max() + self.position])

    @cached_property
    def grids(self) -> Ints:
        """(2, longest, sentences): the rows of the words forwards and backwards, padding last."""
        grids = np.zeros((2, self.lengths.max() * len(self.lengths)), np.int64)
        grids[[[0], [1]], self.cells[:2]] = np.arange(len(self.words))
        return grids.reshape(2, -1, len(self.lengths))

    @cached_property
    def candidates(self) -> Ints:
        """(sentences, 1 + longest): the possible heads, as rows of a table with the root first."""
        candidates = np.zeros((len(self.lengths), 1 + self.lengths.max()), np.int64)
        candidates[self.sentence, self.position + 1] = 1 + np.arange(len(self.words))
        return candidates

    @property
    def bands(self) -> Ints:
        """(longest, 1 + longest): the band of the distance from each position to each head."""
        ids = np.arange(self.lengths.max() + 1)
        return _bands(ids[1:, None], ids)

    @property
    def absent(self) -> NDArray[np.bool_]:
        """(words, 1 + longest): the candidates that are padding, or the word itself."""
        ids = np.arange(self.lengths.max() + 1)
        return (ids > self.lengths[self.sentence, None]) | (ids == self.position[:, None] + 1)

    def arcs(self, heads: Ints) -> tuple[Ints, Ints]:
        """The row of each word's head, and the band of its distance."""
        return self.first + np.maximum(heads - 1, 0), _bands(self.position + 1, heads)

    def split(self, array: np.ndarray) -> list[np.ndarray]:
        return np.split(array, np.cumsum(self.lengths)[:-1])


class Batcher:
    def __init__(self, vocabulary: Vocabulary, architecture: Architecture) -> None:
        self.vocabulary, self.architecture = vocabulary, architecture
        self.characters = numbered(vocabulary.characters, FIRST_CHARACTER)
        self.tags = numbered(vocabulary.tags)
        self.relations = numbered(vocabulary.relations)
        if vocabulary.relations == [UNSPECIFIED]:  # training must compose what prediction will
            self.relations[BLANK] = 0

    @cached_property
    def _spell(self) -> Callable[[str], tuple[int, ...]]:
        return lru_cache(maxsize=1 << 16)(self._spell_anew)

    def spell(self, sentences: Iterable[Sentence]) -> tuple[Spellings, dict[str, int]]:
        """The distinct words of the sentences, and the row of each."""
        rows = numbered(dict.fromkeys(chain.from_iterable(s.spellings for s in sentences)))
        characters = list(map(self._spell, rows))
        lengths = np.fromiter(map(len, characters), np.int64)
        features = np.empty((len(rows), 0), np.int64)
        if self.vocabulary.features:
            features = self.vocabulary.features.rows(spelling_keys(rows))
        return Spellings(_flat(characters), lengths, features), rows

    def batch(
        self,
        sentences: Sequence[Sentence],
        rows: dict[str, int],
        gold: bool,
        inputs: Inputs | None = None,
    ) -> Batch:
        """Without `gold`, the annotation is left out, but for a delexicalised model's tags.

        The `inputs` are those of the model's own language, unless others are given.
        """
        lengths = np.fromiter(map(len, sentences), np.int64)
        words = _flat(map(rows.__getitem__, s.spellings) for s in sentences)
        tags = heads = relations = np.full(len(words), UNLABELLED)
        if gold or self.architecture.delexicalized:
            tags = _flat(map(self.tags.get, s.upos, repeat(UNLABELLED)) for s in sentences)
        if gold:
            heads = _flat(s.heads for s in sentences)
            relations = _flat(map(self._relation, s.deprels) for s in sentences)
        if inputs is None:
            inputs = self.vocabulary.language.inputs(sentences)
        if "gloss_features" in inputs:
            inputs["gloss_features"] = self.vocabulary.gloss_features.rows(inputs["gloss_features"])
        return Batch(lengths, words, tags, heads, relations, sentences, inputs)

    def _relation(self, label: str) -> int:
        return self.relations.get(label, self.relations.get(universal(label), UNLABELLED))

    def _spell_anew(self, word: str) -> tuple[int, ...]:
        spelt = letters(clip(word), self.architecture.romanise)
        return BOUNDARY, *map(self.characters.get, spelt, repeat(UNKNOWN)), BOUNDARY


def numbered(names: Iterable[str], first: int = 0) -> dict[str, int]:
    return {name: number for number, name in enumerate(names, first)}


def _bands(words: Ints, heads: Ints) -> Ints:
    """The band of each signed distance. The middle one, for no distance, serves the root."""
    offset = np.where(heads == 0, 0, heads - words)
    return len(DISTANCES) + np.sign(offset) * np.searchsorted(DISTANCES, abs(offset), "right")


def _flat(rows: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), np.int64)
