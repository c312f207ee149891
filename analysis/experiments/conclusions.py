"""What may be said of an effect in words."""

import numpy as np
import pandas as pd
from scipy import special

from analysis.conventions import CONTROL, SIGNIFICANCE
from analysis.experiments.planning import POWER, usual_effect
from analysis.experiments.responses import COVARIATE, aim_of, answered, by_measure, covariates_of

LOWERED, RAISED, SMALL, UNTOLD, NOT_GIVEN = "lowered", "raised", "small", "untold", "not given"
MEASURE_COLUMNS = (
    *("measure", "aim", "small", "scale_min", "scale_max", "control_mean", "n_control"),
    *("n_people", "n_excluded", "n_claims", "clustered", "before", "covariates", "n_filled"),
)
# Where a scale's ends are not known: the planner's usual effect, in its usual standard deviations.
_SMALL_IN_SDS = 1 / 6


def measures(rows: pd.DataFrame) -> pd.DataFrame:
    """What the words need to know of each. An effect under `small` points is called small."""
    described = [_described(measure, own) for measure, own in by_measure(rows)]
    return pd.DataFrame(described, columns=list(MEASURE_COLUMNS))


def _described(measure: str, rows: pd.DataFrame) -> tuple[object, ...]:
    ends, aim = (rows["scale_min"].min(), rows["scale_max"].max()), aim_of(rows)
    rows = answered(rows)
    control, people = rows["after"][rows["condition"] == CONTROL], rows["participant"]
    small = _SMALL_IN_SDS * rows["after"].std() if np.isnan(ends).any() else usual_effect(*ends)
    slopes = rows[["before", *covariates_of(rows)]].dropna(axis=1, how="all")
    return (
        *(measure, aim, small, *ends, control.mean(), len(control)),
        *(people.nunique(), people[rows["excluded"]].nunique(), rows["claim"].nunique()),
        *(bool(people.duplicated().any()), bool(rows["before"].notna().any())),
        ", ".join(name.removeprefix(COVARIATE) for name in covariates_of(rows)),
        int(slopes.isna().any(axis=1).sum()),
    )


def conclusions(effects: pd.DataFrame, small: float) -> pd.Series:
    """An effect has a direction only if its adjusted p says so."""
    sure = effects["p_adjusted"] < SIGNIFICANCE
    cases = {
        NOT_GIVEN: effects["p_adjusted"].isna(),
        LOWERED: sure & (effects["effect"] < 0),
        RAISED: sure,
        SMALL: (effects["low"] > -small) & (effects["high"] < small),
    }
    return pd.Series(np.select(list(cases.values()), list(cases), UNTOLD), effects.index)


def detectable(effects: pd.DataFrame) -> pd.Series:
    """The effect that each arm of one measure had 80% power for, were it the only one to work."""
    level, df = SIGNIFICANCE / max(effects["p"].count(), 1), effects["df"].astype(float)
    return pd.Series(
        effects["se"] * (special.stdtrit(df, 1 - level / 2) + special.stdtrit(df, POWER))
    )
