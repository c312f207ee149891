"""A share of choices, with its test against one half and its 95% intervals."""

from typing import Any, NamedTuple

import numpy as np
from scipy import special


class Share(NamedTuple):
    value: float
    # Wilson's interval and the exact two-sided binomial p. Both take choices as independent.
    low: float
    high: float
    p: float


def dispersion(hits: np.ndarray) -> float:
    """The variance of answers that are 1, 0, or 0.5 for a tie, as a share of forced choices'.

    Between equal texts that is the share of answers that are no ties, and otherwise a little less.
    Two choices are added, so that a few ties never pass for certainty.
    """
    return (np.count_nonzero(hits != 0.5) + 2) / (len(hits) + 2)


def against_half(hits: np.ndarray) -> Share:
    """`hits` are 1, 0, or 0.5 for a tie. A tie favours neither side, so the test leaves it out."""
    # scipy's binomtest gives the same, too slowly for thousands of annotators.
    n, wins, losses = len(hits), int((hits == 1).sum()), int((hits == 0).sum())
    p = min(1.0, 2 * float(special.bdtr(min(wins, losses), wins + losses, 0.5)))
    share = float(hits.sum() / n)
    return Share(share, *wilson_interval(share, n / dispersion(hits), np.inf), p)


def clustered_interval(
    hits: np.ndarray,
    clusters: np.ndarray,
    weights: np.ndarray | None = None,
    independent: float | None = None,
) -> tuple[float, float]:
    """An interval that lets the choices of a cluster depend on each other; NaN for one cluster.

    It is Wilson's interval on the effective sample size that the cluster-robust variance
    implies, with Student's t on clusters - 1 degrees of freedom. A plain robust interval
    would leave 0 to 1, and shrink to a point where all clusters agree.

    With `weights`, each of `hits` is a share of that many. `independent` is the most evidence
    that they can amount to, if that is not their total.
    """
    weights = np.ones(len(hits)) if weights is None else weights
    labels, cluster = np.unique(clusters, return_inverse=True)
    total, n_clusters = weights.sum(), len(labels)
    if n_clusters < 2:
        return np.nan, np.nan
    share = np.average(hits, weights=weights)
    residuals = np.bincount(cluster, weights * (hits - share))
    variance = n_clusters / (n_clusters - 1) * (residuals**2).sum() / total**2
    spread, n = share * (1 - share), independent or total
    # Clustering never counts as more evidence than independent choices would be.
    effective_n = spread / variance if variance * n > spread else n
    return wilson_interval(share, effective_n, n_clusters - 1)


def alike(votes: Any, both_chose: Any, both_tied: Any) -> Any:
    """The chance that two answers agree, from three mean products: numbers, or arrays of them.

    A vote is +1 for one text, -1 for the other and 0 for a tie, so choices that agree multiply
    to 1 and those that differ to -1.
    """
    return (both_chose + votes) / 2 + both_tied


def wilson_interval(share: float, n: float, degrees_of_freedom: float) -> tuple[float, float]:
    """With Student's t, for an effective sample size `n` that was itself estimated."""
    weight = special.stdtrit(degrees_of_freedom, 0.975) ** 2 / n
    centre = (share + weight / 2) / (1 + weight)
    margin = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    # Rounding must not push an end past the share itself, or past 0 or 1.
    return float(np.clip(centre - margin, 0, share)), float(np.clip(centre + margin, share, 1))
