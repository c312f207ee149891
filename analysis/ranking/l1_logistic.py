"""Logistic regression with an L1 penalty, for many weightings of the same rows at once.

Cross-validation and the bootstrap need hundreds of fits that differ only in their weights. Solved
together, and from a start nearby, they take about a quarter of the time of scikit-learn's.
"""

import numpy as np
from scipy import sparse

from analysis.ranking.bradley_terry import ConvergenceError

_MAX_STEPS = 50_000


def fit_l1(
    dummies: sparse.csr_array,
    outcome: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Minimise mean log loss + penalty x the sum of |standardised coefficients|, as glmnet does.

    `weights` are counts, in rows x fits. The result has a column for each fit: the coefficients on
    the dummies' own scale, and last the intercept. Given a `start` of that form, it is precise
    enough to compare fits, but not to report one. The method is FISTA, with restarts.
    """
    precision, tolerance = (np.float64, 1e-9) if start is None else (np.float32, 1e-4)
    design = sparse.hstack([dummies, np.ones((len(outcome), 1))], format="csr", dtype=precision)
    across = design.T.tocsr()
    totals = np.maximum(weights.sum(axis=0), 1)
    means = (across @ weights)[:-1] / totals
    sds = np.sqrt(means * (1 - means))
    scaling = np.divide(1, sds, out=np.zeros_like(sds), where=sds > 0)
    # A safe step: the loss curves by at most a row's dummies / 4 (1 - the largest mean).
    size = 4 * (1 - (means * (sds > 0)).max(axis=0)) / np.diff(dummies.indptr).max()
    observed = across @ (weights * (outcome[:, None] - 0.5)) / totals
    halves = (weights / totals / 2).astype(precision)

    def unscaled(standardised: np.ndarray) -> np.ndarray:
        slopes = standardised[:-1] * scaling
        return np.vstack([slopes, standardised[-1] - (means * slopes).sum(axis=0)])

    found = np.zeros_like(observed)
    if start is not None:
        found = np.vstack([start[:-1] * sds, start[-1] + (means * start[:-1]).sum(axis=0)])
    ahead, run = found, np.zeros(len(totals))
    for _ in range(_MAX_STEPS):
        # logistic(x) - 1/2 = tanh(x / 2) / 2, which is much quicker.
        expected = np.tanh(design @ unscaled(ahead / 2).astype(precision)) * halves
        pull = observed - across @ expected
        pull[:-1] = (pull[:-1] - means * pull[-1]) * scaling
        moved = ahead + size * pull
        moved[:-1] -= np.clip(moved[:-1], -size * penalty, size * penalty)
        if (np.abs(moved - ahead) < tolerance * size).all():
            return unscaled(moved)
        # Momentum starts afresh in a fit that has overshot.
        run = np.where(((ahead - moved) * (moved - found)).sum(axis=0) > 0, 0, run + 1)
        ahead, found = moved + run / (run + 3) * (moved - found), moved
    raise ConvergenceError(f"The LASSO did not converge in {_MAX_STEPS:,} steps.")
