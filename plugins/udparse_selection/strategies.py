"""Jaja's ways to choose sentences (2014, chapter 3)."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from udparse.plugin import Budget, Corpus, Sentence
from udparse_selection.ngrams import Ngrams


@dataclass
class Random(Budget):
    """Sentences drawn at random: the baseline."""

    seed: int = 0

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        sentences = [sentence for corpus in pool for sentence in corpus.sentences]
        random.Random(self.seed).shuffle(sentences)
        return self.take(sentences)


@dataclass
class LowestFirst(Budget, ABC):
    """Ranks the candidates by a score, and keeps those below `threshold` if there is one."""

    threshold: float | None = None

    @abstractmethod
    def scores(self, ngrams: Ngrams) -> np.ndarray: ...

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        ngrams = Ngrams(target, pool)
        scores = self.scores(ngrams)
        order = np.argsort(scores, kind="stable")
        if self.threshold is None:
            return self.take(ngrams.candidates[i] for i in order)
        below = order[scores[order] < self.threshold]
        return self.take((ngrams.candidates[i] for i in below), default=None)


class Perplexity(LowestFirst):
    """The sentences whose tags a trigram model of the target's predicts best."""

    def scores(self, ngrams: Ngrams) -> np.ndarray:
        return 2 ** ngrams.cross_entropy(ngrams.in_target)


class CrossEntropyDifference(LowestFirst):
    """The sentences whose tags are most like the target's and least like the pool's."""

    def scores(self, ngrams: Ngrams) -> np.ndarray:
        return ngrams.cross_entropy_difference()
