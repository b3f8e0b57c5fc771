"""All that a plugin needs. These names are stable; the modules behind them are not."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from udparse.corpus.catalogue import Entry, catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.mixture import subsample
from udparse.corpus.sentence import CONLLX_MARK, NO_HEAD, Sentence
from udparse.corpus.treebank import Treebank, find, find_all, find_pool
from udparse.corpus.trees import cycles, single_rooted
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError, unknown
from udparse.files import cache_folder, open_output, user_path, whole
from udparse.mixing.selection import Budget, create_strategies, run_strategies

if TYPE_CHECKING:
    from udparse.evaluation.bootstrap import compare
    from udparse.transitions.oracle import static_oracle
    from udparse.transitions.system import HEAD, MOVES, WORD, replay

__all__ = [
    "BLANK",
    "CONLLX_MARK",
    "HEAD",
    "MOVES",
    "NO_HEAD",
    "WORD",
    "Budget",
    "Corpus",
    "Entry",
    "Scorer",
    "Selection",
    "Sentence",
    "Treebank",
    "UserError",
    "cache_folder",
    "catalogue",
    "compare",
    "create_strategies",
    "cycles",
    "find",
    "find_all",
    "find_pool",
    "open_output",
    "print_json",
    "print_table",
    "print_tsv",
    "replay",
    "run_strategies",
    "single_rooted",
    "static_oracle",
    "subsample",
    "universal",
    "unknown",
    "user_path",
    "whole",
]

# Imported at first use, since NumPy and numba take longer to load than many commands run.
_LAZY = {
    "compare": "udparse.evaluation.bootstrap",
    "static_oracle": "udparse.transitions.oracle",
    **dict.fromkeys(["HEAD", "MOVES", "WORD", "replay"], "udparse.transitions.system"),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_LAZY[name]), name))


class Scorer(Protocol):
    """Says, before training, how much a candidate will help. Entry point: `udparse.scorers`.

    It may also have `prepare(target, pool, threads)`, which a ranking calls once before it scores.
    A `UserError` from `prepare` ends the ranking; one from `score` skips that candidate.
    With `interval(target, candidate)`, which gives a low and a high score, `rank` shows those too.
    """

    @property
    def threshold(self) -> float:
        """The score that a candidate must pass to be recommended."""

    def score(self, target: Corpus, candidate: Corpus) -> float:
        """Higher is better."""


class Selection(Protocol):
    """Chooses or rewrites sentences to train on. Entry point: `udparse.selection`."""

    def select(self, target: Corpus, pool: Sequence[Corpus]) -> Sequence[Sentence]:
        """Sentences of the pool, or copies of them made with `dataclasses.replace`."""
