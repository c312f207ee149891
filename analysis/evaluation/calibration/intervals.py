"""Means over pairs, with 95% intervals that allow for what pairs have in common.

A text that is misjudged sways every pair that holds it. So the variance lets any two pairs that
share a text covary: the dyadic cluster-robust estimator. With `claims_from` claims or more, pairs
are also clustered by claim, and the wider interval is taken.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from analysis.evaluation.calibration.terms import CLAIMS_TO_CLUSTER
from analysis.inference.shares import wilson_interval


class Mean(NamedTuple):
    n_pairs: int
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


class _Spread(NamedTuple):
    variance: float
    degrees_of_freedom: float


def share_of(
    pairs: pd.DataFrame, column: str, *, by_claim: bool = True, claims_from: int = CLAIMS_TO_CLUSTER
) -> Mean:
    """Of values from 0 to 1: Wilson's interval, on the sample size that the variance implies.

    Without `by_claim` it is for these claims only, however many they are.
    """
    values, spreads = _measured(pairs, pairs[column], claims_from)
    if not spreads:
        return Mean(len(values), *([values.mean()] if len(values) else []))
    share = float(values.mean())
    intervals = [
        # Pairs that are all alike show no variance, and count as one choice each.
        wilson_interval(share, share * (1 - share) / variance if variance else len(values), freedom)
        for variance, freedom in (spreads if by_claim else spreads[:1])
    ]
    return Mean(len(values), share, *max(intervals, key=lambda ends: ends[1] - ends[0]))


def mean_of(
    pairs: pd.DataFrame, measure: pd.Series, *, claims_from: int = CLAIMS_TO_CLUSTER
) -> Mean:
    """Of any values, such as paired differences: Student's interval."""
    values, spreads = _measured(pairs, measure, claims_from)
    if not spreads:
        return Mean(len(values), *([values.mean()] if len(values) else []))
    mean = float(values.mean())
    margin = max(stats.t.ppf(0.975, freedom) * variance**0.5 for variance, freedom in spreads)
    return Mean(len(values), mean, mean - margin, mean + margin)


def _measured(
    pairs: pd.DataFrame, measure: pd.Series, claims_from: int
) -> tuple[np.ndarray, list[_Spread]]:
    """The values that are known, and their mean's variance by text and perhaps by claim."""
    known = measure.notna().to_numpy()
    values = measure.to_numpy(dtype=float)[known]
    if (n := len(values)) < 2:
        return values, []
    residuals = (values - values.mean()).round(12)
    claim = pd.factorize(pairs["claim"].to_numpy()[known])[0]
    names = np.concatenate([pairs[side].to_numpy()[known] for side in ("first", "second")])
    n_claims = claim.max() + 1
    text = pd.factorize(pd.factorize(names)[0] * n_claims + np.tile(claim, 2))[0]

    degrees = np.bincount(text)
    # Summing by text counts each pair twice with itself.
    linked = (degrees**2).sum() - n
    if linked >= n**2:
        return values, []
    own = (residuals**2).sum()
    products = (np.bincount(text, np.tile(residuals, 2)) ** 2).sum() - own
    # The divisor and the degrees of freedom come to n(n - 1) and n - 1 where no text recurs.
    freedom = max(2 * n**2 / (degrees**2).sum() - 1, 1)
    spreads = [_Spread(products / (n**2 - linked), freedom)]
    if n_claims >= claims_from:
        by_claim = (np.bincount(claim, residuals) ** 2).sum() / n**2
        spreads.append(_Spread(by_claim * n_claims / (n_claims - 1), n_claims - 1))
    # Clustering never counts as more evidence than independent pairs would be.
    least = own / (n * (n - 1))
    return values, [_Spread(max(variance, least), freedom) for variance, freedom in spreads]
