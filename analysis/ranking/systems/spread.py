"""How far an estimate would move with other claims, and with other annotators where there are many.

Each source gets a jackknife, and the two are joined as in Cameron, Gelbach and Miller (2011).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.conventions import Z_95
from analysis.ranking.systems.votes import Votes, renumbered

# With fewer, intervals describe the annotators who took part.
MANY_ANNOTATORS = 8


@dataclass(frozen=True, eq=False)
class Spread:
    variance: np.ndarray
    degrees_of_freedom: np.ndarray

    def margin(self, own_variance: np.ndarray) -> np.ndarray:
        """Half a 95% interval, never narrower than the model's own."""
        t = special.stdtrit(self.degrees_of_freedom, 0.975)
        return np.maximum(t * np.sqrt(self.variance), Z_95 * np.sqrt(own_variance))


def two_sided_p(statistic: np.ndarray, degrees_of_freedom: np.ndarray) -> np.ndarray:
    return 2 * special.stdtr(degrees_of_freedom, -np.abs(statistic))


def degrees_of_freedom(concentration: np.ndarray, n_clusters: int | np.ndarray) -> np.ndarray:
    """One less than the effective number of clusters (Carter, Schnepel and Steigerwald, 2017).

    `concentration` is the sum of the squares of the clusters' shares in an estimate.
    """
    return np.maximum(1, 1 / np.maximum(concentration, 1 / n_clusters) - 1)


def over_claims_and_annotators(
    votes: Votes, jackknife: Callable[[np.ndarray], Spread]
) -> Spread | None:
    """`jackknife` gets each vote's cluster. None for one claim and few annotators."""
    many = votes.n_annotators >= MANY_ANNOTATORS
    if votes.n_claims == 1:
        return jackknife(votes.annotators) if many else None
    claims = jackknife(votes.claims)
    if not many:
        return claims
    annotators = jackknife(votes.annotators)
    # What one annotator said on one claim is in both, and must count once.
    both = jackknife(renumbered(votes.claims * votes.n_annotators + votes.annotators)[1])
    tastes = np.maximum(0, annotators.variance - both.variance)
    variance = claims.variance + tastes
    share = np.divide(tastes, variance, out=np.zeros_like(variance), where=variance > 0)
    # Satterthwaite's rule for a sum of variances.
    noise = (1 - share) ** 2 / claims.degrees_of_freedom + share**2 / annotators.degrees_of_freedom
    return Spread(variance, 1 / noise)
