"""How much means by condition would vary with other annotators and other claims.

Errors are clustered both ways (Cameron, Gelbach and Miller 2011), so they assume neither equal
variances nor that everyone likes the same condition. Few clusters are allowed for twice: residuals
are scaled up by what their own cluster took out of them, and Student's t has only as many degrees
of freedom as the clusters are worth.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from analysis.ratings.offsets import indicators
from analysis.ratings.rows import ends_of

# For degrees of freedom only: how much a cluster's ratings of one condition are taken to share.
_SHARED = 0.1
_TINY = 1e-300


@dataclass(frozen=True, eq=False)
class Spread:
    """Square, by condition. A mean's figure is on the diagonal, and a difference's off it."""

    se: np.ndarray
    df: np.ndarray


def two_way(
    weights: np.ndarray,
    residuals: np.ndarray,
    condition: np.ndarray,
    annotator: np.ndarray,
    claim: np.ndarray,
) -> Spread:
    """`weights` has a column for each condition, which gives its mean from the ratings."""
    both = pd.factorize(annotator * (claim.max() + 1) + claim)[0]
    (one, one_df), (other, other_df), (twice, _) = (
        _one_way(weights, residuals, condition, cluster) for cluster in (annotator, claim, both)
    )
    variance = np.maximum.reduce([one + other - twice, one, other])
    # As in Cochran and Cox's test: each source brings its own t, by its share of the variance.
    share = one / (one + other + _TINY)
    t = share * special.stdtrit(one_df, 0.975) + (1 - share) * special.stdtrit(other_df, 0.975)
    return Spread(np.sqrt(variance), special.stdtridf(0.975, t))


def with_interval(table: pd.DataFrame, column: str, se: np.ndarray, df: np.ndarray) -> pd.DataFrame:
    df = np.where(np.isnan(se), np.nan, df)
    margin = special.stdtrit(df, 0.975) * se
    return table.assign(se=se, df=df, low=table[column] - margin, high=table[column] + margin)


def on_scale(table: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """No true mean lies beyond the scale's ends, though removing offsets can put one there."""
    lowest, highest = (None if np.isnan(end) else end for end in ends_of(rows))
    return table.assign(
        **{key: table[key].clip(lowest, highest) for key in ("mean", "low", "high")}
    )


def _one_way(
    weights: np.ndarray, residuals: np.ndarray, condition: np.ndarray, cluster: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Variances and their degrees of freedom, laid out as in `Spread`."""
    n_conditions, rows = weights.shape[1], np.arange(len(condition))
    cell, cells = pd.factorize(cluster * n_conditions + condition)
    in_cells, of_cluster = indicators(cell).T, indicators(cells // n_conditions).T
    share = np.bincount(cell, weights[rows, condition])
    own = cells % n_conditions
    # What is left of a cluster's effect in its residuals, as a share of its variance.
    left = 1 - 2 * share + np.bincount(own, share**2)[own]
    scaled = residuals / np.sqrt(np.maximum(left, 1e-9))[cell]
    scores = sparse.csr_array((scaled, (cluster, rows))) @ weights
    products = scores.T @ scores
    variance = np.maximum(_paired(np.diag(products)) - 2 * _off_diagonal(products), 0)

    parts = (1 - _SHARED) * (in_cells @ weights**2) + _SHARED * (in_cells @ weights) ** 2
    sizes = of_cluster @ parts
    squares = sizes.T @ sizes
    worth = _paired(sizes.sum(axis=0)) ** 2 / (
        _paired(np.diag(squares)) + 2 * _off_diagonal(squares)
    )
    # Conditions with clusters of their own each lose a degree of freedom.
    df = np.minimum(worth - 1, _paired(np.diag(worth) - 1))
    return variance, np.maximum(df, 1)


def _paired(values: np.ndarray) -> np.ndarray:
    """Each value on the diagonal, and the sum of each two off it."""
    return values[:, None] + values - np.diag(values)


def _off_diagonal(square: np.ndarray) -> np.ndarray:
    return square - np.diag(np.diag(square))
