"""The standings if all texts were equally long: the same model, with a term for length."""

import numpy as np
import pandas as pd

from analysis.ranking.systems.fit import Terms, curvature
from analysis.ranking.systems.standings import standings
from analysis.ranking.systems.votes import Votes

# Where conditions explain more of the differences in length, the two cannot be told apart.
CONFOUNDED_SHARE = 0.95
# No pair's lengths differ by this share, so there is nothing to control for.
ABOUT_EQUAL = 0.1
# Why length is not controlled for, by the `reason` in the table `length_effect`.
REASONS = {
    "no_wording": "the wording of the texts is not known",
    "some_wording": "the wording of some texts is not known",
    "equal": "the texts of each pair are about equally long",
    "confounded": (
        "length goes so closely with the condition that their effects cannot be told apart"
    ),
}


def controlled(votes: Votes) -> tuple[pd.DataFrame | None, dict[str, float | str]]:
    """Of one component: its standings, and the log odds that twice the length is worth."""
    unknown = {"effect": np.nan, "low": np.nan, "high": np.nan}
    if not votes.lengths.all():
        return None, {**unknown, "reason": "some_wording" if votes.lengths.any() else "no_wording"}
    doublings = np.log2(votes.lengths[:, 0] / votes.lengths[:, 1])
    if np.abs(doublings).max() < np.log2(1 + ABOUT_EQUAL):
        return None, {**unknown, "reason": "equal"}
    if _explained(votes, doublings) > CONFOUNDED_SHARE:
        return None, {**unknown, "reason": "confounded"}
    result = standings(votes, doublings)
    return result.table, {**dict(zip(unknown, result.slope or (), strict=True)), "reason": ""}


def mean_lengths(votes: Votes) -> pd.Series:
    """In characters over its votes, by condition."""
    ends = np.column_stack([votes.left, votes.right]).ravel()
    return pd.Series(np.bincount(ends, votes.lengths.ravel()) / np.bincount(ends), votes.conditions)


def _explained(votes: Votes, doublings: np.ndarray) -> float:
    """The R squared of the differences in length on the conditions."""
    terms = Terms.of(votes)
    totals = terms.total(doublings)
    # The ones hold the mean at 0.
    products = curvature(terms.columns, terms.values, terms.weights, votes.size) + 1
    return float(totals @ np.linalg.solve(products, totals) / (doublings @ doublings))
