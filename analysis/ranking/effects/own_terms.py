"""The posterior of one claim's own terms, given the shared ones.

Its precision is the weighted Laplacian of the comparison graph plus the prior's. No comparison
crosses claims, so each claim is solved alone.
"""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.csgraph import connected_components

from analysis.ranking.bradley_terry import SOLVE_TOLERANCE, solve_sparse

# Above this a claim's precision is never inverted: time grows with the cube of its texts.
MAX_DENSE_TEXTS = 600


class DenseOwnTerms:
    def __init__(self, laplacian: sparse.csr_array, scale: float) -> None:
        precision = laplacian.toarray(order="F")
        np.fill_diagonal(precision, precision.diagonal() + scale**-2)
        self._root = inverse_root(precision)
        # The upper triangle of root @ root.T, at a third of the work.
        upper, _ = linalg.lapack.dlauum(self._root)
        self._covariance, self.variances = upper + upper.T, upper.diagonal().copy()
        np.fill_diagonal(self._covariance, self.variances)

    def solve(self, columns: np.ndarray, tolerance: float = SOLVE_TOLERANCE) -> np.ndarray:
        return self._covariance @ columns

    def covariance(self, among: np.ndarray) -> np.ndarray:
        return self._covariance[np.ix_(among, among)]

    def gap_variances(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.variances[left] + self.variances[right] - 2 * self._covariance[left, right]

    def draws(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return self._root @ rng.standard_normal((len(self._root), size))


class SparseOwnTerms:
    """Solves exactly. Variances allow for direct opponents only, and draws are independent."""

    def __init__(self, laplacian: sparse.csr_array, scale: float) -> None:
        n = laplacian.shape[0]
        self._precision = (laplacian + sparse.eye_array(n) * scale**-2).tocsr()
        self._diagonal = diagonal = self._precision.diagonal()
        through_opponents = self._precision.power(2) @ (1 / diagonal) - diagonal
        self._local = 1 / (diagonal - through_opponents)
        # A linked group's mean keeps its prior variance, part of which lies beyond the opponents.
        _, group = connected_components(self._precision, directed=False)
        beyond = (laplacian.diagonal() / diagonal) ** 3
        self.variances = self._local + beyond * scale**2 / np.bincount(group)[group]

    def solve(self, columns: np.ndarray, tolerance: float = SOLVE_TOLERANCE) -> np.ndarray:
        return solve_sparse(self._precision, columns, tolerance)

    def covariance(self, among: np.ndarray) -> np.ndarray:
        return np.diag(self.variances[among])

    def gap_variances(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        links = -self._precision[left, right] if len(left) else 0
        from_left = self._local[left] * (1 - links / self._diagonal[right])
        return from_left + self._local[right] * (1 - links / self._diagonal[left])

    def draws(self, size: int, rng: np.random.Generator) -> np.ndarray:
        return np.sqrt(self.variances)[:, None] * rng.standard_normal((len(self.variances), size))


OwnTerms = DenseOwnTerms | SparseOwnTerms


def own_terms(laplacian: sparse.csr_array, scale: float) -> OwnTerms:
    kind = DenseOwnTerms if laplacian.shape[0] <= MAX_DENSE_TEXTS else SparseOwnTerms
    return kind(laplacian, scale)


def inverse_root(precision: np.ndarray) -> np.ndarray:
    """The triangular R for which R @ R.T is the inverse of a positive definite matrix."""
    # On a small matrix, `linalg.cholesky` spends longer on its checks than on the factor.
    factor, failed = linalg.lapack.dpotrf(precision)
    if failed:
        raise linalg.LinAlgError("The precision matrix is not positive definite.")
    root, _ = linalg.lapack.dtrtri(factor)
    return root
