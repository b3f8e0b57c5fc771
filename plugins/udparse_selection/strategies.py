"""Jaja's ways to choose sentences (2014, chapter 5)."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from udparse.plugin import Budget, Corpus, Sentence


@dataclass
class Random(Budget):
    """Sentences drawn at random: the baseline."""

    seed: int = 0

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> list[Sentence]:
        sentences = [sentence for corpus in pool for sentence in corpus.sentences]
        random.Random(self.seed).shuffle(sentences)
        return self.take(sentences)
