"""Logistic regression over binary features, which corrects a prior score."""

import numpy as np
from numpy.typing import NDArray

STEPS = 60
NEGLIGIBLE = 0.02


def fit(
    rows: NDArray, features: NDArray, prior: NDArray, truth: NDArray, penalty: float
) -> dict[int, float]:
    """The weights that matter. Example `rows[i]` has the feature `features[i]`."""
    from scipy.optimize import minimize
    from scipy.sparse import csr_array
    from scipy.special import expit

    if not len(rows):
        return {}
    names, columns, counts = np.unique(features, return_inverse=True, return_counts=True)
    # Without this change of scale, frequent features make the search take many more steps.
    scale = (penalty + 0.02 * counts) ** -0.5
    examples = csr_array((scale[columns], (rows, columns)), (len(truth), len(names)))

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        scores, weights = prior + examples @ scaled, scaled * scale
        value = (np.logaddexp(0, scores) - truth * scores).sum() + penalty / 2 * (weights**2).sum()
        return value, (expit(scores) - truth) @ examples + penalty * weights * scale

    options = {"maxiter": STEPS, "maxcor": 5, "ftol": 1e-4}
    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options=options)
    weights = (found.x * scale).round(2)
    kept = abs(weights) > NEGLIGIBLE
    return dict(zip(names[kept].tolist(), weights[kept].tolist(), strict=True))
