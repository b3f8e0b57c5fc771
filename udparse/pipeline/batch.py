"""Sentences as arrays. A batch is flat: one row a word, sentence after sentence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import Sentence
from udparse.evidence.language import Inputs
from udparse.evidence.spelling import clip, letters, spelling_keys
from udparse.pipeline.architecture import Architecture
from udparse.pipeline.vocabulary import UNSPECIFIED, Vocabulary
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


def _flat(rows: Iterable[Iterable[int]]) -> Ints:
    return np.fromiter(chain.from_iterable(rows), np.int64)
