"""What other plugins may use of this one."""

from udparse_metrics import fitted, languages
from udparse_metrics.conditions import (
    Condition,
    Target,
    arrange,
    deviation,
    differences,
    distinguish,
)
from udparse_metrics.pairs import Pair
from udparse_metrics.results import warn
from udparse_metrics.scorers import cosine_ttr
from udparse_metrics.sources import Sources

__all__ = [
    "Condition",
    "Pair",
    "Sources",
    "Target",
    "arrange",
    "cosine_ttr",
    "deviation",
    "differences",
    "distinguish",
    "fitted",
    "languages",
    "warn",
]
