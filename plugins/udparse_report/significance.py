"""Which of a study's gains are more than chance."""

from collections.abc import Iterable, Sequence

import numpy as np

from udparse import plugin
from udparse_metrics.api import Condition

FEWEST_SAMPLES = 10_000
# With fewer, the least p-value that a bootstrap can give would not survive the correction.
SAMPLES_A_COMPARISON = 50


def assign_p_values(conditions: Iterable[Condition]) -> None:
    """A two-sided paired bootstrap of each mean gain, then Holm's correction over them all."""
    testable = [condition for condition in conditions if condition.counts]
    samples = max(FEWEST_SAMPLES, SAMPLES_A_COMPARISON * len(testable))
    p_values = []
    for condition in testable:
        worse, better = sorted(condition.counts, key=lambda side: sum(right for _, right in side))
        share = plugin.compare(better, worse, samples).p_value
        p_values.append(min(1.0, 2 * (share * samples + 1) / (samples + 1)))
    for condition, p_value, corrected in zip(testable, p_values, holm(p_values), strict=True):
        condition.p_value, condition.p_holm = p_value, corrected


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()
