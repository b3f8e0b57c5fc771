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
    system: Sequence[tuple[int, int]],
    baseline: Sequence[tuple[int, int]],
    samples: int = SAMPLES,
    seed: int = 0,
) -> Comparison:
    """Each sequence holds, for the same sentences, the words that LAS counts and those right."""
    ours, theirs = (np.array(pairs, np.int64).reshape(-1, 2) for pairs in (system, baseline))
    if not np.array_equal(ours[:, 0], theirs[:, 0]):
        raise ValueError("The system and the baseline were not scored on the same sentences.")
    sentences = np.column_stack([ours[:, 0], ours[:, 1] - theirs[:, 1]])[ours[:, 0] > 0]
    words, gain = sentences.sum(axis=0).tolist()
    difference = 100 * gain / words if words else 0.0
    # Figure 5.1 would give 0 here, because every sample is the same, not because of evidence.
    if len(sentences) < 2 or not sentences[:, 1].any():
        return Comparison(difference, 1.0, 0.0)
    sample_words, sample_gains = _resample(sentences, samples, seed).T
    p_value = float(np.mean(sample_gains * words > 2 * gain * sample_words))
    return Comparison(difference, p_value, difference if p_value < SIGNIFICANCE else 0.0)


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
