"""All that a plugin needs. These names are stable; the modules behind them are not."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from udparse.corpus.catalogue import Entry, catalogue
from udparse.corpus.corpus import Corpus
from udparse.corpus.formats import Reader
from udparse.corpus.labels import BLANK, universal
from udparse.corpus.mixture import subsample
from udparse.corpus.sentence import CONLLX_MARK, NO_HEAD, Sentence
from udparse.corpus.treebank import Treebank, find, find_all, find_pool
from udparse.corpus.trees import cycles, single_rooted
from udparse.display import print_json, print_table, print_tsv
from udparse.errors import UserError, unknown
from udparse.files import cache_folder, open_output, user_path, whole
from udparse.mixing.pool import Licences, limited
from udparse.mixing.ranking import Scorer
from udparse.mixing.selection import Budget, Selection, create_strategies, run_strategies

if TYPE_CHECKING:
    from udparse.evaluation.bootstrap import compare
    from udparse.runs.records import (
        Keys,
        LeftOut,
        PlannedRun,
        Run,
        ScreenedSweep,
        Source,
        printable,
        read_runs,
        read_sweeps,
    )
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
    "Keys",
    "LeftOut",
    "Licences",
    "PlannedRun",
    "Reader",
    "Run",
    "Scorer",
    "ScreenedSweep",
    "Selection",
    "Sentence",
    "Source",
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
    "limited",
    "open_output",
    "print_json",
    "print_table",
    "print_tsv",
    "printable",
    "read_runs",
    "read_sweeps",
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

_RECORDS = "udparse.runs.records"
# Imported at first use, since NumPy, numba and pydantic take longer to load than many commands run.
_LAZY = {
    "compare": "udparse.evaluation.bootstrap",
    "static_oracle": "udparse.transitions.oracle",
    **dict.fromkeys(["HEAD", "MOVES", "WORD", "replay"], "udparse.transitions.system"),
    **dict.fromkeys(["Keys", "LeftOut", "PlannedRun", "Run", "ScreenedSweep", "Source"], _RECORDS),
    **dict.fromkeys(["printable", "read_runs", "read_sweeps"], _RECORDS),
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(_LAZY[name]), name))
