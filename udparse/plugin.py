"""All that a plugin needs. These names are stable; the modules behind them are not."""

from collections.abc import Sequence
from typing import Protocol

from udparse.corpus.catalogue import catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.sentence import CONLLX_MARK, NO_HEAD, Sentence
from udparse.corpus.treebank import Treebank, find, find_all, find_pool
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError
from udparse.files import cache_folder, open_output, whole
from udparse.selection import Budget, create_strategies, run_strategies

__all__ = [
    "BLANK",
    "CONLLX_MARK",
    "NO_HEAD",
    "Budget",
    "Corpus",
    "Scorer",
    "Selection",
    "Sentence",
    "Treebank",
    "UserError",
    "cache_folder",
    "catalogue",
    "create_strategies",
    "find",
    "find_all",
    "find_pool",
    "open_output",
    "print_json",
    "print_table",
    "print_tsv",
    "run_strategies",
    "universal",
    "whole",
]


class Scorer(Protocol):
    """Says, before training, how much a candidate will help. Entry point: `udparse.scorers`."""

    @property
    def threshold(self) -> float:
        """The score that a candidate must pass to be recommended."""

    def score(self, target: Corpus, candidate: Corpus) -> float:
        """Higher is better."""


class Selection(Protocol):
    """Chooses or rewrites sentences to train on. Entry point: `udparse.selection`."""

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> Sequence[Sentence]:
        """Sentences of the pool, or copies of them made with `dataclasses.replace`."""
