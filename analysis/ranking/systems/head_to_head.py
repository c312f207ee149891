"""Each two conditions by their own meetings alone, with no model."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from analysis.ranking.systems.spread import (
    MANY_ANNOTATORS,
    Spread,
    degrees_of_freedom,
    over_claims_and_annotators,
    two_sided_p,
)
from analysis.ranking.systems.votes import Votes, renumbered

# The least win rate of a sweep. A few wins among many ties are none.
LOPSIDED = 0.75


def meetings(votes: Votes) -> pd.DataFrame:
    """Of one component: a row for each two conditions that met, in one direction.

    The interval is Wilson's, on the number of independent votes that the jackknife implies, and
    `p` is the matching test. Both are NaN for two that met on one claim of several.
    """
    lower, higher = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
    met, pairs = renumbered(lower * votes.size + higher)
    first, second = np.divmod(met, votes.size)
    shares = np.where(votes.left == lower, votes.shares, 1 - votes.shares)
    n = np.bincount(pairs)
    rate = np.bincount(pairs, shares) / n
    spread = over_claims_and_annotators(votes, partial(_jackknife, pairs, shares - rate[pairs]))
    spread = spread or Spread(np.zeros(len(n)), np.full(len(n), np.inf))
    own = rate * (1 - rate)
    effective = np.divide(
        own, spread.variance, out=n.astype(float), where=spread.variance * n > own
    )
    n_claims = np.bincount(pd.unique(votes.claims * len(n) + pairs) % len(n))
    effective[(n_claims == 1) & (votes.n_claims > 1)] = np.nan

    weight = special.stdtrit(spread.degrees_of_freedom, 0.975) ** 2 / effective
    centre = (rate + weight / 2) / (1 + weight)
    margin = np.sqrt(weight * own + weight**2 / 4) / (1 + weight)
    wins, ties = votes.wins_and_ties()
    return pd.DataFrame(
        {
            "condition": votes.conditions[first],
            "other": votes.conditions[second],
            "wins": wins[first, second],
            "ties": ties[first, second],
            "losses": wins[second, first],
            "win_rate": rate,
            "low": np.clip(centre - margin, 0, rate),
            "high": np.clip(centre + margin, rate, 1),
            "p": two_sided_p((2 * rate - 1) * np.sqrt(effective), spread.degrees_of_freedom),
            "n_claims": n_claims,
        }
    )


def sweep_p(votes: Votes) -> np.ndarray:
    """Conditions x conditions: the exact sign test's p, where the row swept the column, else 1.

    It must have lost no claim and, where annotators are many, lost with none of them either.
    """
    p = _sweep_p(votes, votes.claims)
    if votes.n_annotators >= MANY_ANNOTATORS:
        p = np.maximum(p, _sweep_p(votes, votes.annotators))
    wins, ties = votes.wins_and_ties()
    return np.where(wins + ties / 2 >= LOPSIDED * (wins + ties + wins.T), p, 1)


def both_ways(table: pd.DataFrame) -> pd.DataFrame:
    """With each row also from the other condition's side."""
    swapped = {"condition": "other", "wins": "losses", "low": "high"}
    mirror = table.rename(columns=swapped | {new: old for old, new in swapped.items()})
    mirror[["win_rate", "low", "high"]] = 1 - mirror[["win_rate", "low", "high"]]
    return pd.concat([table, mirror], ignore_index=True)


def _sweep_p(votes: Votes, clusters: np.ndarray) -> np.ndarray:
    size = votes.size
    lower, higher = np.minimum(votes.left, votes.right), np.maximum(votes.left, votes.right)
    distinct, cells = renumbered((clusters * size + lower) * size + higher)
    leads = np.bincount(cells, np.where(votes.left == lower, 1, -1) * (2 * votes.shares - 1))
    ahead, behind = (
        np.bincount(distinct % size**2, side, size**2).reshape(size, size)
        for side in (leads > 0, leads < 0)
    )
    won = ahead + behind.T
    return np.where(won.T == 0, np.minimum(1, 2 * 0.5**won), 1)


def _jackknife(pairs: np.ndarray, residuals: np.ndarray, clusters: np.ndarray) -> Spread:
    """Of each pair's win rate, leaving out a cluster at a time."""
    n = np.bincount(pairs)
    distinct, cells = renumbered(clusters * len(n) + pairs)
    pair, sizes = distinct % len(n), np.bincount(cells)
    moves = np.bincount(cells, residuals) / np.maximum(1, n[pair] - sizes)
    n_clusters = np.bincount(pair)
    return Spread(
        np.bincount(pair, moves**2) * (n_clusters - 1) / n_clusters,
        degrees_of_freedom(np.bincount(pair, (sizes / n[pair]) ** 2), n_clusters),
    )
