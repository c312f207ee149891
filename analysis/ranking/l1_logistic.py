"""Logistic regression with an L1 penalty, for many weightings of the same rows at once.

Cross-validation and the bootstrap need hundreds of fits that differ only in their weights. The
method is FISTA, with restarts. An interaction's dummy is nearly the sum of others, so a small
penalty, which is what many judgments choose, takes hundreds of steps. Most of those steps are made
on a quadratic bound of the loss, whose cost does not depend on the number of rows.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from analysis.inference.solving import ConvergenceError

_MAX_PASSES = 50_000
_MAX_STEPS_A_PASS = 40
# Of the standardised gradient: for a fit to report, and in units of 1 / sqrt(choices) for others.
_EXACT, _ROUGH = 1e-9, 1e-3


@dataclass(frozen=True, eq=False)
class Sides:
    """Rows that hold the dummies of one cell for each side, such as the left and the right."""

    # Cells x dummies.
    of_cell: sparse.csr_array
    # Sides x rows.
    shown: np.ndarray

    @cached_property
    def cells(self) -> sparse.csr_array:
        """Rows x the cells of all sides."""
        each = sparse.eye_array(self.of_cell.shape[0], format="csr", dtype=np.float32)
        return sparse.hstack([each[side] for side in self.shown], format="csr")

    @cached_property
    def dummies(self) -> sparse.csr_array:
        """The cells of all sides x the dummies of all."""
        return sparse.block_diag([self.of_cell] * len(self.shown), format="csr")

    def sums(self, weights: np.ndarray) -> np.ndarray:
        """Each dummy's sum over the weighted rows."""
        return self.dummies.T @ (self.cells.T @ weights)

    def margins(self, fits: np.ndarray) -> np.ndarray:
        return self.cells @ (self.dummies @ fits[:-1]) + fits[-1]


def fit_l1(
    dummies: sparse.csr_array | Sides,
    outcome: np.ndarray,
    weights: np.ndarray,
    penalty: float,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """Minimise mean log loss + penalty x the sum of |standardised coefficients|, as glmnet does.

    `weights` are counts, in rows x fits. The result has a column for each fit: the coefficients on
    the dummies' own scale, and last the intercept. Given a `start` of that form, its error is
    small beside the sampling error: enough to compare fits, but not to report one.
    """
    sides = dummies if isinstance(dummies, Sides) else Sides(dummies, np.indices(outcome.shape))
    totals = np.maximum(weights.sum(axis=0), 1)
    precision = np.float64 if start is None else np.float32
    bound = _Bound(sides, sides.cells.T @ weights, totals, penalty)
    tolerances = np.vstack([bound.sds, np.ones(len(totals))])
    tolerances *= _EXACT if start is None else _ROUGH / np.sqrt(totals)
    halves = (weights / totals / 2).astype(precision)
    signs = np.where(outcome, 1, -1).astype(precision)[:, None]
    cells, n_cells = sides.cells.astype(precision), sides.of_cell.shape[0]
    across = cells.T
    # As many as cost about one pass over the rows.
    steps = min(_MAX_STEPS_A_PASS, len(outcome) // (6 * n_cells))

    # Until the end the last row is the mean margin, which is nearly independent of the others.
    found = np.zeros((len(bound.means) + 1, len(totals)))
    if start is not None:
        found[:-1] = start[:-1] * (bound.sds > 0)
        found[-1] = start[-1] + (bound.means * start[:-1]).sum(axis=0)
    ahead, run = found, np.zeros(len(totals))
    for _ in range(_MAX_PASSES):
        of_cells = sides.dummies @ ahead[:-1]
        of_cells[:n_cells] += ahead[-1] - (bound.means * ahead[:-1]).sum(axis=0)
        # logistic(x) - 1/2 = tanh(x / 2) / 2, which is much quicker.
        residuals = (signs - np.tanh(cells @ (of_cells / 2).astype(precision))) * halves
        by_cell = (across @ residuals).astype(float)
        overall = by_cell[:n_cells].sum(axis=0)
        pull = bound.across @ by_cell - bound.means * overall
        slopes = bound.step(ahead[:-1], pull)
        # The pull that the penalty leaves, which is 0 at the optimum.
        downhill = np.vstack([(slopes - ahead[:-1]) * bound.curvatures, overall])
        if (np.abs(downhill) <= tolerances).all():
            return np.vstack([slopes, ahead[-1] - (bound.means * slopes).sum(axis=0)])
        moved = np.vstack([bound.descend(ahead[:-1], pull, slopes, steps), ahead[-1] + 4 * overall])
        # Momentum starts afresh in a fit that has overshot.
        run = np.where((downhill * (moved - found)).sum(axis=0) < 0, 0, run + 1)
        ahead, found = moved + run / (run + 3) * (moved - found), moved
    raise ConvergenceError(f"The LASSO did not converge in {_MAX_PASSES:,} steps.")


class _Bound:
    """The loss curves by at most the sum of the sides' variances x the number of sides / 4."""

    def __init__(self, sides: Sides, counts: np.ndarray, totals: np.ndarray, penalty: float):
        self._dummies, self.across = sides.dummies, sides.dummies.T.tocsr()
        self._shares = (counts / totals).reshape(len(sides.shown), -1, len(totals))
        self.means = self.across @ counts / totals
        self.sds = np.sqrt(self.means * (1 - self.means))
        self.curvatures = np.diff(sides.of_cell.indptr).max() * self.means * len(sides.shown) / 4
        # A constant dummy takes no step, and stays at 0.
        self._sizes = np.divide(1, self.curvatures, out=np.zeros_like(self.sds), where=self.sds > 0)
        self._shrinkage = penalty * self.sds * self._sizes

    def step(self, slopes: np.ndarray, pull: np.ndarray) -> np.ndarray:
        moved = slopes + self._sizes * pull
        return moved - np.minimum(np.maximum(moved, -self._shrinkage), self._shrinkage)

    def descend(
        self, start: np.ndarray, pull: np.ndarray, first: np.ndarray, steps: int
    ) -> np.ndarray:
        """Further steps after `first`, on the bound that touches the loss at `start`."""
        ahead = found = first
        for run in range(1, steps):
            moved = self.step(ahead, pull - self._curved(ahead - start))
            ahead, found = moved + run / (run + 3) * (moved - found), moved
        return found

    def _curved(self, change: np.ndarray) -> np.ndarray:
        weighted = (self._dummies @ change).reshape(self._shares.shape) * self._shares
        weighted -= self._shares * weighted.sum(axis=1, keepdims=True)
        return self.across @ weighted.reshape(-1, change.shape[1]) * (len(weighted) / 4)
