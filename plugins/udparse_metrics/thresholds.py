"""Each metric's best threshold for significant improvement: Gokcen's Tables 7.3 and 7.5."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import bdtr  # scipy.stats takes most of a second to import

from udparse.plugin import UserError
from udparse_metrics.cache import prefetch
from udparse_metrics.fitted import Threshold
from udparse_metrics.pairs import NAMES, Pair, expected_direction
from udparse_metrics.results import Result

LEAST_IMPROVEMENT = 1.0  # LAS points
ALL_SIGNIFICANT = "all_significant"


@dataclass(frozen=True)
class Outcome:
    """How well some predictions did. F1 and accuracy are percentages."""

    f1: float
    accuracy: float
    p_value: float  # of McNemar's exact test against "all significant"
    best_picks: float | None  # targets whose best supplement scored highest; a tie is shared


@dataclass(frozen=True)
class Predictor:
    metric: str
    threshold: Threshold | None
    fitted: Outcome
    held_out: Outcome | None


class Conditions:
    """Results that each have a supplement."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.significant = np.array([r.improvement > LEAST_IMPROVEMENT for r in self.results])
        self.gains = np.array([result.gain for result in self.results])
        self.languages = np.array([result.language for result in self.results])
        by_target = defaultdict(list)
        for index, result in enumerate(self.results):
            by_target[result.target.name, result.target.digest].append(index)
        # The conditions of each target that has a choice of supplements.
        self.choices = [np.array(indices) for indices in by_target.values() if indices[1:]]

    def predictors(self, either_way: bool = True, threads: int | None = None) -> list[Predictor]:
        """Each metric that all the conditions have, and the baseline, best first."""
        if len(set(self.significant)) < 2:
            raise UserError(
                "A threshold needs conditions that improved and conditions that did not, and "
                f"{sum(self.significant)} of the {len(self.results)} usable ones improved. Add "
                "results with supplements, or put their treebanks on disk."
            )
        prefetch([result.target for result in self.results], threads)
        table = [Pair(r.target, r.supplement).values() for r in self.results if r.supplement]
        everything = self.outcome(np.ones(len(table), bool))
        found = [Predictor(ALL_SIGNIFICANT, None, everything, everything)]
        for name in (name for name in NAMES if all(name in row for row in table)):
            directions = [expected_direction(name), -expected_direction(name)][: 1 + either_way]
            values = np.array([row[name] for row in table], float)
            if threshold := best_threshold(values, self.significant, directions):
                fitted = self.outcome(threshold.passes(values), threshold.direction * values)
                found.append(Predictor(name, threshold, fitted, self.held_out(values, directions)))
        return sorted(found, key=lambda p: (-p.fitted.f1, -p.fitted.accuracy))

    def held_out(self, values: NDArray, directions: Sequence[int]) -> Outcome | None:
        """Each target language is predicted by a threshold and direction fitted to the others."""
        if len(set(self.languages)) < 2:
            return None
        predicted, scores = np.ones(len(values), bool), directions[0] * values
        for language in set(self.languages):
            out = self.languages == language
            if threshold := best_threshold(values[~out], self.significant[~out], directions):
                predicted[out] = threshold.passes(values[out])
                scores[out] = threshold.direction * values[out]
        return self.outcome(predicted, scores)

    def outcome(self, predicted: NDArray, scores: NDArray | None = None) -> Outcome:
        truth = self.significant
        f1 = 200 * (predicted & truth).sum() / (predicted.sum() + truth.sum())
        # The baseline differs only where no improvement is predicted, and there one is right.
        differing, won = int((~predicted).sum()), int((~predicted & ~truth).sum())
        p_value = min(1.0, 2 * bdtr(min(won, differing - won), differing, 0.5))
        picks = None if scores is None else sum(self._pick(scores, c) for c in self.choices)
        return Outcome(float(f1), float(100 * (predicted == truth).mean()), float(p_value), picks)

    def _pick(self, scores: NDArray, choice: NDArray) -> float:
        scores, gains = scores[choice], self.gains[choice]
        return float((gains[scores == scores.max()] == gains.max()).mean())


def best_threshold(values: NDArray, truth: NDArray, directions: Sequence[int]) -> Threshold | None:
    """The midpoint with the best F1, then the best accuracy. `None` if all values are equal."""
    options = []
    for direction in directions:
        order = np.argsort(-direction * values)
        ranked = values[order]
        passing = np.flatnonzero(np.diff(ranked)) + 1
        hits = np.cumsum(truth[order])[passing - 1]
        f1, right = hits / (passing + truth.sum()), 2 * hits - passing
        if len(passing):
            best = np.lexsort((-right, -f1))[0]
            middle = float(ranked[passing[best] - 1 : passing[best] + 1].mean())
            options.append(((f1[best], right[best]), Threshold(middle, direction)))
    return max(options, key=lambda option: option[0])[1] if options else None
