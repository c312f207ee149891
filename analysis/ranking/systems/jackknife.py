"""The jackknife of a Bradley-Terry fit: how it moves when each cluster of votes is left out.

A replicate is one Newton step from the full fit (the estimator known as CR3). A full refit would
cost more, and would run off to the prior wherever a replicate leaves a condition unbeaten.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from analysis.ranking.systems.fit import Fit, curvature
from analysis.ranking.systems.spread import Spread, degrees_of_freedom
from analysis.ranking.systems.votes import Votes

# Leaving out a cluster with less leverage changes the curvature by under this share.
_SLIGHT = 0.005


def of_contrasts(covariance: np.ndarray) -> np.ndarray:
    """The variance of each unknown on the diagonal, and of each two's difference off it."""
    own = covariance.diagonal()
    variances = own[:, None] + own - 2 * covariance
    np.fill_diagonal(variances, own)
    return np.maximum(variances, 0)


def jackknife(fit: Fit, clusters: np.ndarray) -> Spread:
    """Laid out as by `of_contrasts`. Clusters are numbered from 0."""
    terms, covariance, n_clusters = fit.terms, fit.covariance, int(clusters.max()) + 1
    cells = np.repeat(clusters, terms.columns.shape[1]), terms.columns.ravel()
    scores = sparse.csr_array(((terms.values * fit.residuals[:, None]).ravel(), cells))
    whole = curvature(terms.columns, terms.values, fit.information, terms.n_unknowns)
    squares = np.zeros_like(covariance)
    for cluster, rows in _weighty(fit, clusters, _SLIGHT):
        # Only the unknowns that the cluster touches need solving for (Woodbury's identity).
        stored = slice(*scores.indptr[cluster : cluster + 2])
        touched = scores.indices[stored]
        columns = np.searchsorted(touched, terms.columns[rows])
        own = curvature(columns, terms.values[rows], fit.information[rows], len(touched))
        reach = own @ covariance[touched]
        rest = np.eye(len(touched)) - reach[:, touched]
        scores.data[stored] = np.linalg.solve(rest, scores.data[stored])
        squares += of_contrasts(covariance[:, touched] @ reach) ** 2
    moves = covariance @ (scores.T @ scores).toarray() @ covariance
    totals = of_contrasts(covariance @ whole @ covariance) ** 2
    concentration = np.divide(squares, totals, out=np.ones_like(totals), where=totals > 0)
    return Spread(
        of_contrasts(moves) * (n_clusters - 1) / n_clusters,
        degrees_of_freedom(concentration, n_clusters),
    )


def hanging_on_one_claim(fit: Fit, votes: Votes) -> np.ndarray:
    """Conditions x conditions: those that one claim alone links, so that no jackknife can say
    how their gap varies. The diagonal marks those so cut off from half of the conditions."""
    apart = np.zeros((votes.size, votes.size), dtype=bool)
    # A sole link has a leverage near 1, unless the prior holds an unbeaten condition.
    least = 0.01 if votes.is_one_sided() else 0.5
    for claim, _ in _weighty(fit, votes.claims, least):
        labels = votes.linked(votes.claims != claim)
        apart |= labels[:, None] != labels
        apart |= np.diag(2 * np.bincount(labels)[labels] <= votes.size)
    return apart


def _weighty(fit: Fit, clusters: np.ndarray, least: float) -> Iterator[tuple[int, np.ndarray]]:
    """Each cluster with more leverage than `least`, and its rows."""
    parts = list(zip(fit.terms.columns.T, fit.terms.values.T, strict=True))
    variances = sum(fit.covariance[i, j] * x * y for i, x in parts for j, y in parts)
    leverages = np.bincount(clusters, fit.information * variances)
    rows = np.flatnonzero(leverages[clusters] > least)
    rows = rows[np.argsort(clusters[rows], kind="stable")]
    chosen, starts = np.unique(clusters[rows], return_index=True)
    return zip(chosen.tolist(), np.split(rows, starts)[1:], strict=True)
