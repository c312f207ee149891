"""Bradley-Terry strengths with a N(0, 1) prior, which keeps an unbeaten text's strength finite.

The model: P(left chosen) = logistic(left strength - right strength). The fit equals choix's
`opt_pairwise(alpha=0.5)`, whose Python loop over pairs is too slow for one fit per annotator.
A tie is half a win for each side.
"""

import numpy as np
from scipy import linalg, sparse, special
from scipy.sparse.linalg import LinearOperator, cg

from analysis.inference.solving import ConvergenceError as ConvergenceError
from analysis.inference.solving import conjugate_gradients
from analysis.ranking.comparisons import Comparisons

# The prior makes the curvature at least 1, so the gradient's norm bounds the strengths' error.
_GRADIENT_TOLERANCE = 1e-11
_TIE_TOLERANCE = 1e-9
SOLVE_TOLERANCE = 1e-6
# So that the solver's arrays stay in the processor's cache.
_COLUMNS_AT_ONCE = 96
_MOST_OVER_PRIOR = 100
_MAX_STEPS = 100
# Solving for each text's variance beats inverting where texts^2 is this many times the entries.
_SPARSE_RATIO = 120
_VARIANCES_AT_ONCE = 32
_VARIANCE_TOLERANCE = 1e-6


def fit_strengths(comparisons: Comparisons) -> np.ndarray:
    """The posterior mode, by Newton's method. Strengths sum to 0 in each connected group."""
    # Rounding in the gradient's sums grows with the number of choices per text.
    tolerance = _GRADIENT_TOLERANCE * max(1, comparisons.appearances().max() / 100)
    strengths = np.zeros(len(comparisons.texts))
    gradient = _gradient(comparisons, strengths)
    for _ in range(_MAX_STEPS):
        size = np.linalg.norm(gradient)
        if size < tolerance:
            return strengths
        step = _newton_step(comparisons, strengths, gradient)
        # A full step can overshoot where the choices are lopsided.
        for fraction in 0.5 ** np.arange(30):
            gradient = _gradient(comparisons, strengths + fraction * step)
            if np.linalg.norm(gradient) < size:
                break
        strengths = strengths + fraction * step
    raise ConvergenceError(
        f"The Bradley-Terry fit of {len(strengths)} texts did not converge in {_MAX_STEPS} steps."
    )


def standard_errors(comparisons: Comparisons, strengths: np.ndarray) -> np.ndarray:
    """Posterior SDs of each strength minus the mean of a connected group (Laplace's method).

    Choices say nothing of the mean, so its prior variance is in every strength's. Left in, it
    would keep the intervals of a few texts wide however many judgments they had.
    """
    n = len(strengths)
    # A text costs the solver about as much as ten pairs do.
    if n**2 > _SPARSE_RATIO * (len(comparisons.showings[0]) + 10 * n):
        return np.sqrt(_solved_variances(comparisons, strengths))
    # The transpose of a symmetric matrix is the same matrix, in the layout LAPACK can overwrite.
    factor = linalg.cholesky(_curvature(comparisons, strengths).T, lower=True, overwrite_a=True)
    inverse, _ = linalg.lapack.dtrtri(factor, lower=True, overwrite_c=True)
    return np.sqrt(np.einsum("ij,ij->j", inverse, inverse) - 1 / n)


def average_ranks(strengths: np.ndarray) -> np.ndarray:
    """Ranks from 1 for the weakest. Strengths apart by rounding error alone share a rank."""
    order = strengths.argsort()
    level = np.concatenate([[0], np.cumsum(np.diff(strengths[order]) > _TIE_TOLERANCE)])
    sizes = np.bincount(level)
    ranks = np.empty(len(strengths))
    ranks[order] = (np.cumsum(sizes) - (sizes - 1) / 2)[level]
    return ranks


def solve_sparse(
    precision: sparse.csr_array, columns: np.ndarray, tolerance: float = SOLVE_TOLERANCE
) -> np.ndarray:
    """`precision` is a Laplacian plus the prior's diagonal."""
    precision = _single_if_safe(precision)
    scaling = 1 / precision.diagonal()[:, None]
    totals = columns.reshape(len(columns), columns[0].size)
    # Each column is solved at length 1, where its squares cannot underflow.
    lengths = np.sqrt(np.einsum("ij,ij->j", totals, totals))
    solved, used = np.zeros(totals.shape), np.flatnonzero(lengths)
    for start in range(0, len(used), _COLUMNS_AT_ONCE):
        batch = used[start : start + _COLUMNS_AT_ONCE]
        units = (totals.take(batch, axis=1) / lengths[batch]).astype(precision.dtype)
        found = conjugate_gradients(precision.dot, units, scaling.__mul__, tolerance)
        solved[:, batch] = found * lengths[batch]
    return solved.reshape(columns.shape)


def _single_if_safe(precision: sparse.csr_array) -> sparse.csr_array:
    """Single precision is quicker, but would round the prior away beside a much judged pair."""
    safe = precision.diagonal().max() < _MOST_OVER_PRIOR * precision.sum(axis=1).min()
    return precision.astype(np.float32) if safe else precision


def _solved_variances(comparisons: Comparisons, strengths: np.ndarray) -> np.ndarray:
    """With no texts x texts matrix, whose inverse takes the cube of their number."""
    n = len(strengths)
    curvature = comparisons.laplacian(_information(comparisons, strengths)) + sparse.eye_array(n)
    curvature = _single_if_safe(curvature)
    scaling, variances = 1 / curvature.diagonal()[:, None], np.empty(n)
    # A variance errs by at most the squared residual, which the solver measures after scaling.
    tolerance = float(np.sqrt(_VARIANCE_TOLERANCE * scaling.min()))
    for start in range(0, n, _VARIANCES_AT_ONCE):
        own = np.arange(start, min(n, start + _VARIANCES_AT_ONCE))
        gaps = np.full((n, len(own)), -1 / n, dtype=curvature.dtype)
        gaps[own, own - start] += 1
        solved = conjugate_gradients(curvature.dot, gaps, scaling.__mul__, tolerance)
        variances[own] = solved[own, own - start] - solved.mean(axis=0)
    return variances


def _gradient(comparisons: Comparisons, strengths: np.ndarray) -> np.ndarray:
    margin = strengths[comparisons.left] - strengths[comparisons.right]
    signs = comparisons.signs
    # The share won less the share expected, in forms that stay exact for huge margins.
    residuals = np.where(signs, signs * special.expit(-signs * margin), -np.tanh(margin / 2) / 2)
    return comparisons.net(residuals) - strengths


def _information(comparisons: Comparisons, strengths: np.ndarray) -> np.ndarray:
    p_left = special.expit(strengths[comparisons.left] - strengths[comparisons.right])
    return p_left * (1 - p_left)


def _curvature(comparisons: Comparisons, strengths: np.ndarray) -> np.ndarray:
    information = _information(comparisons, strengths)
    curvature = np.zeros((len(strengths), len(strengths)))
    np.subtract.at(curvature, (comparisons.left, comparisons.right), information)
    np.subtract.at(curvature, (comparisons.right, comparisons.left), information)
    np.fill_diagonal(curvature, 1 - curvature.sum(axis=1))
    return curvature


def _newton_step(
    comparisons: Comparisons, strengths: np.ndarray, gradient: np.ndarray
) -> np.ndarray:
    """By conjugate gradients: no texts x texts matrix, and no BLAS threads to stall when busy."""
    information = _information(comparisons, strengths)

    def times_curvature(vector: np.ndarray) -> np.ndarray:
        gaps = vector[comparisons.left] - vector[comparisons.right]
        return comparisons.net(information * gaps) + vector

    curvature = LinearOperator((len(strengths),) * 2, times_curvature, dtype=float)
    # An inexact step does no harm: the caller tests the gradient itself.
    step, _ = cg(curvature, gradient, rtol=1e-4)
    return step
