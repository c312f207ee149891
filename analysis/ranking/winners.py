"""Each KPI's winning technique and style, from the table of either model."""

import pandas as pd


def effects_winners(effects: pd.DataFrame) -> pd.DataFrame:
    """Each KPI's largest effect, unless its combinations cannot all be compared."""
    linked = effects.groupby("kpi")["component"].transform("max") == 1
    return effects[linked].drop_duplicates("kpi")


def lasso_winners(lasso: pd.DataFrame) -> pd.DataFrame:
    return lasso[lasso["coefficient"] > 0].drop_duplicates("kpi")
