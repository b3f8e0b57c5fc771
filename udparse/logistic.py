"""Logistic regression that corrects a prior score, for the segmenter and for confidence."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEGLIGIBLE = 0.02
ROUGHLY = {"maxiter": 60, "maxcor": 5, "ftol": 1e-4}


def fit(
    examples: "NDArray | csr_array",
    truth: NDArray,
    prior: NDArray,
    penalty: float,
    roughly: bool = False,
) -> NDArray:
    """Weights, pulled towards zero, that make `prior + examples @ weights` the truth's log odds."""
    from scipy.optimize import minimize
    from scipy.special import expit

    # Without this change of scale, frequent features make the search take many more steps.
    scale = (penalty + 0.02 * (examples**2).sum(0)) ** -0.5

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        weights = scaled * scale
        scores = prior + examples @ weights
        surprise = (np.logaddexp(0, scores) - truth * scores).sum()
        gradient = (expit(scores) - truth) @ examples + penalty * weights
        return surprise + penalty / 2 * (weights**2).sum(), gradient * scale

    options = ROUGHLY if roughly else {}
    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options)
    return found.x * scale


def fit_binary(
    rows: NDArray, features: NDArray, truth: NDArray, prior: NDArray, penalty: float
) -> dict[int, float]:
    """The weights that matter, where example `rows[i]` has the feature `features[i]`."""
    from scipy.sparse import csr_array

    if not len(rows):
        return {}
    names, columns = np.unique(features, return_inverse=True)
    examples = csr_array((np.ones(len(rows)), (rows, columns)), (len(truth), len(names)))
    weights = fit(examples, truth, prior, penalty, roughly=True).round(2)
    kept = abs(weights) > NEGLIGIBLE
    return dict(zip(names[kept].tolist(), weights[kept].tolist(), strict=True))
