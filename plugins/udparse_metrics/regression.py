"""LAS regressed on each metric of the training set: Gokcen's Table 6.2."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import stats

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
    fits = [stats.linregress(x, las) for x in forms]
    r2 = [float(fit.rvalue**2) for fit in fits]
    best = int(np.argmax(r2))
    fit, x = fits[best], forms[best]
    squares = float(np.square(x - x.mean()).sum())
    margin = float(stats.t.ppf(0.975, len(x) - 2) * fit.stderr * squares**0.5)
    slope, intercept = float(fit.slope), float(fit.intercept)
    line = Line(bool(best), slope, intercept, len(x), float(x.mean()), squares, margin)
    held_out, log_r2 = _held_out(forms, las, languages), r2[1] if r2[1:] else None
    return Regression(metric, line, r2[best], float(fit.pvalue), held_out, r2[0], log_r2)


def _held_out(forms: list[NDArray], las: NDArray, languages: NDArray) -> float | None:
    """R² of each language's LAS as predicted by the others, which also choose the form."""
    predicted = np.empty_like(las)
    for language in set(languages):
        rest = languages != language
        if rest.sum() < 2:
            return None
        if not np.ptp(forms[0][rest]) or not np.ptp(las[rest]):
            predicted[~rest] = las[rest].mean()
            continue
        fits = [(stats.linregress(x[rest], las[rest]), x) for x in forms]
        fit, x = max(fits, key=lambda found: found[0].rvalue ** 2)
        predicted[~rest] = fit.intercept + fit.slope * x[~rest]
    return float(1 - np.square(las - predicted).mean() / las.var())


def _of_target(name: str) -> bool:
    """Not a metric that only makes sense beside a supplement."""
    metric, _, family = name.partition(".")
    return bool(family) and not metric.endswith("_ttr")
