"""LAS regressed on each metric of the training set: Gokcen's Table 6.2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, stdtrit  # scipy.stats takes most of a second to import

from udparse.plugin import UserError
from udparse_metrics.cache import prefetch
from udparse_metrics.corpus import corpus_metrics
from udparse_metrics.fitted import Line
from udparse_metrics.results import Result

FEWEST = 3  # points that leave a line an error to estimate


@dataclass(frozen=True)
class Regression:
    metric: str
    line: Line  # of the better form
    r2: float
    p_value: float
    held_out_r2: float | None
    linear_r2: float
    log_r2: float | None


class _Fit(NamedTuple):
    r2: float
    slope: float
    intercept: float


def regress_all(results: Sequence[Result], threads: int | None = None) -> list[Regression]:
    """For the targets trained alone, each metric that all of them have, best first."""
    if len(results) < FEWEST:
        raise UserError(
            f"A regression needs {FEWEST} targets trained alone, and {len(results)} can be used "
            "here. Add results, or put their treebanks on disk."
        )
    prefetch([c for result in results for c in (result.target, result.test) if c], threads)
    table = [corpus_metrics(result.target, result.test) for result in results]
    las = np.array([result.las for result in results])
    languages = np.array([result.language for result in results])
    found = [
        regress(name, np.array([row[name] for row in table], float), las, languages)
        for name in table[0]
        if _of_target(name) and all(name in row for row in table)
    ]
    if not any(found):
        raise UserError("These results do not vary, so no line fits. Add other targets.")
    return sorted(filter(None, found), key=lambda regression: -regression.r2)


def regress(metric: str, values: NDArray, las: NDArray, languages: NDArray) -> Regression | None:
    """`None` if either side is constant."""
    if not np.ptp(values) or not np.ptp(las):
        return None
    forms = [values, np.log(values)] if values.min() > 0 else [values]
    fits = [_least_squares(x, las) for x in forms]
    best = _better(fits)
    (r2, slope, intercept), x = fits[best], forms[best]
    freedom, squares = len(x) - 2, float(np.square(x - x.mean()).sum())
    error = (np.square(las - intercept - slope * x).sum() / freedom) ** 0.5
    margin = float(stdtrit(freedom, 0.975) * error)
    line = Line(bool(best), slope, intercept, len(x), float(x.mean()), squares, margin)
    p_value = float(betainc(freedom / 2, 0.5, 1 - r2))  # the slope's two-sided t-test
    held_out, log_r2 = _held_out(forms, las, languages), fits[1].r2 if fits[1:] else None
    return Regression(metric, line, r2, p_value, held_out, fits[0].r2, log_r2)


def _least_squares(x: NDArray, las: NDArray) -> _Fit:
    """A level line if either side is constant."""
    if not np.ptp(x) or not np.ptp(las):
        return _Fit(0.0, 0.0, float(las.mean()))
    r = np.corrcoef(x, las)[0, 1]
    slope = r * las.std() / x.std()
    return _Fit(float(r**2), float(slope), float(las.mean() - slope * x.mean()))


def _better(fits: list[_Fit]) -> int:
    """The first in a tie. Every form fits two points alike, and rounding errors must not choose."""
    return int(np.argmax([round(fit.r2, 9) for fit in fits]))


def _held_out(forms: list[NDArray], las: NDArray, languages: NDArray) -> float | None:
    """R² of each language's LAS as predicted by the others, which also choose the form."""
    predicted = np.empty_like(las)
    for language in set(languages):
        rest = languages != language
        if rest.sum() < 2:
            return None
        fits = [_least_squares(x[rest], las[rest]) for x in forms]
        best = _better(fits)
        predicted[~rest] = fits[best].intercept + fits[best].slope * forms[best][~rest]
    return float(1 - np.square(las - predicted).mean() / las.var())


def _of_target(name: str) -> bool:
    """Not a metric that only makes sense beside a supplement."""
    metric, _, family = name.partition(".")
    return bool(family) and not metric.endswith("_ttr")
