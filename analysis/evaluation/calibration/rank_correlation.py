"""How far two leaderboards put the same conditions in the same order."""

from itertools import permutations

import numpy as np
import pandas as pd
from scipy import stats

from analysis.evaluation.calibration.terms import CORRELATION_COLUMNS

FEWEST_CONDITIONS = 3
# Up to this many conditions, p counts every order of them.
_MOST_EXACT = 8


def rank_correlation(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    """A row for each KPI of both, on the most conditions that both link, since strengths compare
    only within a component.

    `p` is how often a random order would correlate as highly. `same_order` counts the twos of
    conditions, of `n_twos`, that both put the same way round.
    """
    both = one.merge(other, on=["kpi", "condition"], suffixes=("", "_other"))
    rows = []
    for kpi, own in both.groupby("kpi", sort=False):
        linked = max((part for _, part in own.groupby(["component", "component_other"])), key=len)
        # Equal records give strengths that differ in their last digits.
        x, y = (
            stats.rankdata(linked[name].to_numpy(dtype=float).round(6))
            for name in ("strength", "strength_other")
        )
        n, same = len(x), int(((x[:, None] > x) & (y[:, None] > y)).sum())
        rows.append((kpi, n, *_spearman(x, y), same, n * (n - 1) // 2))
    return pd.DataFrame(rows, columns=CORRELATION_COLUMNS)


def _spearman(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    if len(x) < FEWEST_CONDITIONS or not (np.ptp(x) and np.ptp(y)):
        return np.nan, np.nan
    rho, p = stats.spearmanr(x, y, alternative="greater")
    if len(x) <= _MOST_EXACT:
        p = np.mean(np.array(list(permutations(x))) @ y >= x @ y)
    return float(rho), float(p)
