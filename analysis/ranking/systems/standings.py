"""Linked conditions in order: their strengths with intervals, and the ranks that each may hold."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.inference.multiple_tests import holm
from analysis.ranking.systems.fit import Fit, Terms, fitted
from analysis.ranking.systems.head_to_head import sweep_p
from analysis.ranking.systems.jackknife import hanging_on_one_claim, jackknife, of_contrasts
from analysis.ranking.systems.spread import Spread, over_claims_and_annotators, two_sided_p
from analysis.ranking.systems.votes import Votes

# Strengths closer than this differ by rounding alone.
_SAME = 1e-7


@dataclass(frozen=True, eq=False)
class Standings:
    # A row for each condition, best first.
    table: pd.DataFrame
    # The covariate's coefficient, with its 95% interval.
    slope: tuple[float, float, float] | None


def standings(votes: Votes, covariate: np.ndarray | None = None) -> Standings:
    """Of one component. Where a condition hangs on one claim of several, its interval is NaN."""
    fit = fitted(Terms.of(votes, covariate))
    spread = _spread(fit, votes)
    margins = spread.margin(of_contrasts(fit.covariance)).diagonal()
    unknowns, size = fit.unknowns, votes.size
    if votes.is_one_sided():
        fit = fitted(fit.terms.tempered())
        spread = _spread(fit, votes)
    apart = hanging_on_one_claim(fit, votes) if votes.n_claims > 1 else np.zeros((size, size), bool)
    strengths, margin = unknowns[:size], np.where(apart.diagonal(), np.nan, margins[:size])
    ranks = _ranks(strengths)
    # A sign test cannot allow for a covariate.
    sweeps = sweep_p(votes) if covariate is None else np.ones((size, size))
    above, below = _told_apart(fit, spread, apart, sweeps)
    wins, ties = votes.wins_and_ties()
    won, drawn, lost = wins.sum(axis=1), ties.sum(axis=1), wins.sum(axis=0)
    table = pd.DataFrame(
        {
            "condition": votes.conditions,
            "strength": strengths,
            "low": strengths - margin,
            "high": strengths + margin,
            "rank": ranks,
            "rank_low": np.minimum(ranks, 1 + above.sum(axis=1)),
            "rank_high": np.maximum(ranks, size - below.sum(axis=1)),
            "behind_first": below[ranks.argmin()] & (ranks > 1),
            "win_rate": (won + drawn / 2) / (won + drawn + lost),
            "n": won + drawn + lost,
            "wins": won,
            "ties": drawn,
            "losses": lost,
            "n_claims": votes.claims_of_each(),
        }
    )
    slope = unknowns[-1], unknowns[-1] - margins[-1], unknowns[-1] + margins[-1]
    return Standings(table.sort_values("rank", kind="stable"), None if covariate is None else slope)


def best_first(votes: Votes) -> np.ndarray:
    """The conditions of one component, in the order of `standings`."""
    return votes.conditions[_ranks(fitted(Terms.of(votes)).unknowns).argsort(kind="stable")]


def _ranks(strengths: np.ndarray) -> np.ndarray:
    """Equals share the best of their places: 1, 1, 3."""
    return 1 + (strengths > strengths[:, None] + _SAME).sum(axis=1)


def _spread(fit: Fit, votes: Votes) -> Spread:
    own = of_contrasts(fit.covariance)
    clustered = over_claims_and_annotators(votes, partial(jackknife, fit))
    return clustered or Spread(own, np.full_like(own, np.inf))


def _told_apart(
    fit: Fit, spread: Spread, apart: np.ndarray, sweeps: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Conditions x conditions: where the column is surely above the row, and surely below.

    Holm's adjustment runs over one condition's rivals, so each range holds at 95% by itself
    (the marginal ranges of Mogstad, Romano, Shaikh and Wilhelm, 2024).
    """
    size = len(apart)
    # Student's t goes with the floor too: a few claims can agree exactly, by luck.
    variances = np.maximum(spread.variance, of_contrasts(fit.covariance))[:size, :size]
    gaps = fit.unknowns[:size, None] - fit.unknowns[:size]
    p = two_sided_p(gaps / np.sqrt(variances), spread.degrees_of_freedom[:size, :size])
    # A standard error grows with a lopsided lead, so this test is weakest at a clean sweep.
    p = np.minimum(p, np.where(gaps > 0, sweeps, sweeps.T))
    p[apart | np.eye(size, dtype=bool)] = np.nan
    sure = np.array([holm(row) for row in p]) < SIGNIFICANCE
    return sure & (gaps < 0), sure & (gaps > 0)
