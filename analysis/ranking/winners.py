"""Each KPI's winning technique and style, from the table of either model."""

import pandas as pd

from analysis.ranking.effects.leaders import SURE


def effects_winners(effects: pd.DataFrame) -> pd.DataFrame:
    """Each KPI's largest effect, unless its combinations cannot all be compared."""
    linked = effects.groupby("kpi")["component"].transform("max") == 1
    return effects[linked].drop_duplicates("kpi")


def lasso_winners(lasso: pd.DataFrame) -> pd.DataFrame:
    return lasso[lasso["coefficient"] > 0].drop_duplicates("kpi")


def contested(winners: pd.DataFrame, scope: pd.DataFrame | None) -> pd.Series:
    """The winners that a dominant annotator puts in doubt. `scope` is the table `effects_scope`.

    Either the lead is theirs alone, or they and the others disagree and the winner is not clear.
    The LASSO pools all judgments, so its winner is in doubt whenever they disagree.
    """
    if scope is None or winners.empty:
        return pd.Series(False, winners.index)
    theirs, others = (scope.filter(like=whose).to_numpy() for whose in ("their_", "others_"))
    split = winners["kpi"].isin(scope.loc[(theirs != others).any(axis=1), "kpi"])
    decided = winners["kpi"].isin(scope.loc[scope["decides"].astype(bool), "kpi"])
    return decided | split & ~(winners["p_best"] >= SURE) if "p_best" in winners else split
