"""Fit the gain scorer to the study's table, and judge it on each language with that left out."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cache
from statistics import mean

import numpy as np
from scipy.optimize import least_squares

from benchmarks.measure import Table
from benchmarks.study.grid import TARGETS, Target
from benchmarks.study.train import TABLE
from udparse.corpus.corpus import Corpus
from udparse.corpus.mixture import subsample
from udparse.corpus.treebank import find
from udparse.evaluation.bootstrap import SIGNIFICANCE
from udparse_metrics.gain import FITTED, Formula
from udparse_metrics.pairs import Pair
from udparse_metrics.thresholds import LEAST_IMPROVEMENT

# From the most annotation to the least.
FORMULAS = (
    ("overlap.contexts", "overlap.tagged_words", "ttr.arcs"),
    ("cosine.pos", "overlap.tagged_words", "overlap.tagged_spellings"),
    ("cosine.pos",),
    ("overlap.spellings",),
)
RIVALS = {"cosine_ttr.aggregate": 1, "klcpos3": -1, "sameness": 1, "supplement_size": 1}
METRICS = list(dict.fromkeys([*(name for names in FORMULAS for name in names), *RIVALS]))
SHRINKAGE = 2.0  # of each weight, as the gain for one standard deviation of its metric
SAMPLE_SIZES, STEADY = (50, 100, 200, 400), 0.8


@dataclass
class Condition:
    target: str
    supplement: str
    metrics: dict[str, float]  # with the sizes as trained on
    whole_size: float
    gain: float
    significant: bool


@cache
def measured(target: Target, supplement: str) -> dict[str, float]:
    """The metrics are kept in a table too, so that the fit needs no treebank."""
    table, key = Table("study-metrics"), {"target": target.name, "supplement": supplement}
    if not table.rows(**key):
        pair = Pair(target.splits["train"], find(supplement).train)
        table.add(**key, **{name: f"{pair.value(name):.5g}" for name in METRICS})
    return {name: float(table.rows(**key)[0][name]) for name in METRICS}


def conditions() -> list[Condition]:
    found = []
    for target in TARGETS:
        for row in TABLE.rows(target=target.name, condition="single"):
            metrics = measured(target, row["supplements"])
            sizes = {f"{r}_size": int(row[f"{r}_words"]) for r in ("target", "supplement")}
            gain = float(row["las"]) - float(row["alone"])
            significant = gain > LEAST_IMPROVEMENT and float(row["p_value"]) < SIGNIFICANCE
            facts = metrics | sizes, metrics["supplement_size"], gain, significant
            found.append(Condition(target.name, row["supplements"], *facts))
    return found


def fit(names: tuple[str, ...], seen: list[Condition]) -> Formula:
    """Ridge regression in which no likeness may count against a supplement."""
    spread = np.std([[each.metrics[name] for name in names] for each in seen], axis=0)

    def formula(values: np.ndarray) -> Formula:
        intercept, exponent, half_ratio, *weights = values.tolist()
        return Formula(intercept, dict(zip(names, weights, strict=True)), exponent, half_ratio, 0)

    def errors(values: np.ndarray) -> list[float]:
        guess = formula(values)
        misses = (guess.gain(each.metrics) - each.gain for each in seen)
        return [*misses, *(SHRINKAGE * spread * values[3:])]

    bounds = [-np.inf, -2, 0, *[0] * len(names)], [np.inf, 0, 100, *[np.inf] * len(names)]
    start = [0, -0.5, 3, *[1] * len(names)]
    return formula(least_squares(errors, start, bounds=bounds).x)


def left_out(names: tuple[str, ...], every: list[Condition]) -> list[Formula]:
    """For each condition, the formula that was fitted without its target."""
    targets = {each.target for each in every}
    fits = {t: fit(names, [each for each in every if each.target != t]) for t in targets}
    return [fits[each.target] for each in every]


def f1(predicted: np.ndarray, significant: np.ndarray) -> float:
    return 2 * (predicted & significant).sum() / (predicted.sum() + significant.sum())


def best_threshold(scores: np.ndarray, significant: np.ndarray) -> float:
    return float(max(np.unique(scores), key=lambda value: f1(scores > value, significant)))


def steadiness(formula: Formula) -> dict[int, float]:
    """How often the best candidate for one sample of a language is in another's top three."""
    table = Table("study-steadiness")
    for target in TARGETS:
        for words in () if table.rows(target=target.name) else SAMPLE_SIZES:
            others = target.splits["test"].sentences
            first, second = (
                _order(formula, subsample(Corpus.of("half", half), 0, None, words), target.pool)
                for half in (others[::2], others[1::2])
            )
            agreed = (first[0] in second[:3]) + (second[0] in first[:3])
            table.add(target=target.name, words=words, agreement=agreed / 2)
    return {n: mean(float(row["agreement"]) for row in table.rows(words=n)) for n in SAMPLE_SIZES}


def _order(formula: Formula, sample: Corpus, pool: list[Corpus]) -> list[Corpus]:
    names = *formula.weights, "target_size", "supplement_size"
    pairs = {corpus: Pair(sample, corpus) for corpus in pool}
    return sorted(pool, key=lambda c: -formula.gain({n: pairs[c].value(n) for n in names}))


def save(every: list[Condition]) -> None:
    formulas = []
    for names in FORMULAS:
        fits = zip(left_out(names, every), every, strict=True)
        errors = [formula.gain(each.metrics) - each.gain for formula, each in fits]
        formulas.append(replace(fit(names, every), margin=np.quantile(np.abs(errors), 0.9)))
    gains = np.array([formulas[0].gain(each.metrics) for each in every])
    steady = [words for words, share in steadiness(formulas[0]).items() if share >= STEADY]
    document = {
        "format_version": 1,
        "threshold": best_threshold(gains, np.array([each.significant for each in every])),
        "trusted_words": min(steady, default=max(SAMPLE_SIZES)),
        "formulas": list(map(asdict, formulas)),
    }
    rounded = json.loads(json.dumps(document), parse_float=lambda text: round(float(text), 2))
    FITTED.write_text(json.dumps(rounded, indent=1) + "\n", encoding="utf-8")
