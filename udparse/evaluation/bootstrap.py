"""The paired bootstrap and the improvement of Gokcen (2021), Figure 5.1 and equation 5.1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SAMPLES = 10_000
SIGNIFICANCE = 0.05
CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Comparison:
    # The system's LAS less the baseline's.
    difference: float
    # One-sided: small only if the system is the better one.
    p_value: float
    # The difference if it is significant, and otherwise 0.
    improvement: float


def compare(
    system: Sequence[Sequence[int]],
    baseline: Sequence[Sequence[int]],
    samples: int = SAMPLES,
    seed: int = 0,
) -> Comparison:
    """Each sequence holds, for the same sentences, the words that LAS counts and those right.

    For another tokenisation it holds three: the gold's words, the parse's, and those right.
    """
    ours, theirs = _fractions(system), _fractions(baseline)
    if not np.array_equal(ours[0], theirs[0]):
        raise ValueError("The system and the baseline were not scored on the same sentences.")
    (gold, whole, part), (_, their_whole, their_part) = ours, theirs
    surplus = their_whole - whole
    # The last column matters only beside a surplus, and without it far fewer rows are distinct.
    columns = whole, part - their_part, surplus, their_part * surplus.any()
    sentences = np.column_stack(columns)[gold > 0]
    observed = float(_advantage(sentences.sum(axis=0))) if len(sentences) else 0.0
    difference = 100 * observed
    # Figure 5.1 would give 0 here, because every sample is the same, not because of evidence.
    if len(sentences) < 2 or not sentences[:, 1:3].any():
        return Comparison(difference, 1.0, 0.0)
    p_value = float(np.mean(_advantage(_resample(sentences, samples, seed)) > 2 * observed))
    return Comparison(difference, p_value, difference if p_value < SIGNIFICANCE else 0.0)


def _fractions(sentences: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each sentence, its gold words, and the denominator and numerator of its F1."""
    rows = [(counts[0], counts[-2], counts[-1]) for counts in sentences]
    gold, system, right = np.array(rows, np.int64).reshape(-1, 3).T
    return gold, gold + system, 2 * right


def _advantage(sums: np.ndarray) -> np.ndarray:
    """The system's F1 less the baseline's: one division, so ties are exact, if words are shared."""
    whole, gain, surplus, their_part = sums.T
    return gain / whole + their_part / whole * surplus / (whole + surplus)


def _resample(rows: np.ndarray, samples: int, seed: int) -> np.ndarray:
    """The column sums of each sample of the rows, drawn with replacement: (samples, columns).

    Drawing how often each distinct row occurs costs about the same for a test set of any size.
    """
    distinct, frequencies = np.unique(rows, axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    step = max(1, CELLS_AT_ONCE // len(distinct))
    sizes = (min(step, samples - done) for done in range(0, samples, step))
    draws = (random.multinomial(len(rows), frequencies / len(rows), size) for size in sizes)
    return np.concatenate([draw @ distinct for draw in draws])
