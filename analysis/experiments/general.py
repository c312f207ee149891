"""The interval for a condition in general, of which the texts that were shown are a sample.

The effect is a weighted mean over texts. Its interval widens by as much as the texts' effects
spread beyond what the participants' noise explains, with Student's t for the number of texts.
Texts of one claim may work alike, so the same is done over claims, and the wider one is taken.
"""

import numpy as np
from scipy import sparse, special

from analysis.experiments.least_squares import Fit, critical_t


def general_margin(
    fit: Fit, term: int, margin: float, claims: np.ndarray, texts: np.ndarray
) -> float:
    """Half the interval's width, where `margin` is that for these texts.

    `claims` and `texts` number each answer's from 0. `texts` is -1 outside the term's condition.
    """
    shown = texts >= 0
    nested = len(np.unique(claims[shown])) > 1
    extra = _extra(fit, term, texts, shown, by_median=not nested)
    if nested:
        extra = max(extra, _extra(fit, term, claims, shown, by_median=True))
    return float(np.sqrt(margin**2 + extra))


def _extra(fit: Fit, term: int, units: np.ndarray, shown: np.ndarray, by_median: bool) -> float:
    """What the spread between units adds to the squared margin."""
    weights, inside = fit.weights[:, term], np.flatnonzero(units >= 0)
    n_units = units.max() + 1
    shares = np.bincount(units[shown], weights[shown], n_units)
    # A unit's total is its share times its distance from the condition's effect.
    totals = np.bincount(units[inside], (weights * fit.residuals)[inside], n_units)
    crowding = shares @ shares
    kept = shares**2 @ (1 - 2 * shares + crowding)
    if kept < 1e-9:
        return 0.0

    scores = (weights * fit.enlarged_residuals)[inside]
    cells = fit.people @ sparse.csr_array((scores, (inside, units[inside])), (len(units), n_units))
    whole = cells.sum(axis=1)
    # What `totals @ totals` would be on average if every unit had the same effect.
    noise = (cells.data**2).sum() - 2 * whole @ (cells @ shares) + crowding * whole @ whole
    df = max(float(1 / crowding - 1), 1.0)
    if by_median:
        # The spread of two or three units is mostly below its mean, and would too seldom show.
        noise *= special.chdtri(df, 0.5) / df
    return float(critical_t(df) ** 2 * max(totals @ totals - noise, 0) * crowding / kept)
