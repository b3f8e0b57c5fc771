"""The scorer that predicts a supplement's gain in LAS. `benchmarks/study` fits its formulas."""

import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from udparse.plugin import NO_HEAD, Corpus, UserError
from udparse_metrics.cache import prefetch
from udparse_metrics.pairs import Pair

log = logging.getLogger("udparse.metrics")

FITTED = Path(__file__).with_name("defaults") / "gain.json"
FROM_BASE = FITTED.with_name("base.json")  # how much of a gain is left after a base model
TARGET_WORDS, SUPPLEMENT_WORDS = 400, 24_000  # the study's smallest and largest: no scale goes on


@dataclass(frozen=True)
class Formula:
    """gain = (intercept + weights · metrics) × scale"""

    intercept: float
    weights: dict[str, float]
    target_exponent: float
    half_ratio: float  # a supplement this many times the target's size gives half of its gain
    margin: float  # of a 90% interval

    def scale(self, metrics: Mapping[str, float]) -> float:
        target = max(metrics["target_size"], TARGET_WORDS)
        ratio = min(metrics["supplement_size"], SUPPLEMENT_WORDS) / target
        return (target / TARGET_WORDS) ** self.target_exponent * ratio / (ratio + self.half_ratio)

    def gain(self, metrics: Mapping[str, float]) -> float:
        likeness = sum(weight * metrics[name] for name, weight in self.weights.items())
        return (self.intercept + likeness) * self.scale(metrics)


@cache
def fitted(file: Path = FITTED) -> dict[str, Any]:
    return json.loads(file.read_bytes())


@lru_cache(maxsize=1)
def _attached(target: Corpus) -> int:
    """The words that a parser can learn a head from. Those yet to be annotated teach nothing."""
    return sum(len(sentence) - sentence.heads.count(NO_HEAD) for sentence in target)


class Gain:
    """The gain in LAS to expect, from likeness in word order and in romanised spelling."""

    def __init__(self, threshold: float | None = None) -> None:
        self.threshold = fitted()["threshold"] if threshold is None else threshold
        self.formulas = [Formula(**fields) for fields in fitted()["formulas"]]
        self._predict = lru_cache(maxsize=1)(self._predict_anew)
        self._base: frozenset[str] | None = None

    def start_from(self, treebanks: frozenset[str]) -> None:
        self._base = treebanks

    def prepare(self, target: Corpus, pool: Sequence[Corpus], threads: int | None) -> None:
        formula = self._formula(own := Pair(target, target))
        if formula is not self.formulas[0]:
            log.warning(
                "%s lacks trees, tags or forms, so it is ranked on %s alone. Trust the order more "
                "than the gains.",
                target.name,
                ", ".join(formula.weights),
            )
        words = _attached(target) if formula is self.formulas[0] else own.value("target_size")
        if words < fitted()["trusted_words"]:
            log.warning(
                "%s is too small for the order to be trusted: it has %d words, and below %d other "
                "sentences of the language would often give another order.",
                target.name,
                words,
                fitted()["trusted_words"],
            )
        prefetch(pool, threads)

    def score(self, target: Corpus, candidate: Corpus) -> float:
        return self._predict(target, candidate)[0]

    def interval(self, target: Corpus, candidate: Corpus) -> tuple[float, float]:
        gain, margin = self._predict(target, candidate)
        return gain - margin, gain + margin

    def _predict_anew(self, target: Corpus, candidate: Corpus) -> tuple[float, float]:
        pair = Pair(target, candidate)
        pair.require_trees()
        formula = self._formula(pair)
        metrics = {name: pair.value(name) for name in (*formula.weights, "supplement_size")}
        gain = formula.gain(metrics | {"target_size": _attached(target)})
        if self._base is not None:
            is_seen = self._base.issuperset(candidate.name.split("+"))  # a sweep joins corpora so
            left = fitted(FROM_BASE)["seen" if is_seen else "unseen"]
            gain = left["share"] * gain - left["offset"]
        return gain, formula.margin

    def _formula(self, pair: Pair) -> Formula:
        """The first that the target has the annotation for."""
        for formula in self.formulas:
            if all(pair.own.counts[name.partition(".")[2]].tokens for name in formula.weights):
                return formula
        raise UserError(f"{pair.target.name} has nothing to count. It needs word forms or tags.")
