"""Each condition's effect against the control."""

import numpy as np
import pandas as pd

from analysis.conventions import CONTROL, SIGNIFICANCE
from analysis.document import Caution
from analysis.experiments.general import general_margin
from analysis.experiments.least_squares import fit, indicators
from analysis.experiments.responses import answered, by_measure, conditions_of
from analysis.inference.multiple_tests import holm
from analysis.phrases import count
from analysis.results import Warnings, stacked

JSON_COLUMNS = (
    *("measure", "condition", "n", "n_texts", "effect", "se", "low", "high", "p", "p_adjusted"),
    *("general_low", "general_high"),
)
COLUMNS = (*JSON_COLUMNS, "df", "n_people", "n_claims", "reason")
FIGURES = ("effect", "se", "df", "low", "high", "p")
MAX_CONDITIONS = 200
# An arm with fewer people is a poor judge of its own spread.
FEW_PEOPLE = 30

NO_CONTROL = f"No effect is given without answers in the condition named {CONTROL}."
NO_ANSWERS = "An effect is not given for an arm in which nobody has answered."
TOO_MANY = f"No effect is given for more than {MAX_CONDITIONS} conditions. Merge some."
ONE_TEXT = "An arm with one text has no general interval: one text cannot show how texts differ."
NO_TEXTS = "An arm has no general interval unless each of its answers names the text shown."
CLAIM_WITHOUT_CONTROL = (
    "Nobody in the control has answered for some claims. Their answers only compare the other "
    "arms with each other."
)
SOME_CLAIMS = (
    "An arm has no answers for some claims. Its effect is for its own claims, so it may differ "
    "from another arm's because the claims do."
)
FRAGILE = Caution(
    f"An arm's effect rests on fewer than {FEW_PEOPLE} people, and is no longer clear if their "
    "answers are taken to vary as much as everyone's. A few often agree by chance, so treat it as "
    "a lead."
)


def condition_effects(rows: pd.DataFrame, warnings: Warnings | None = None) -> pd.DataFrame:
    """Of prepared rows: one row for each measure and each condition but the control.

    `n` counts answers. `reason` says why an effect or its interval is NaN. Holm's adjustment is
    over the conditions of a measure.
    """
    warnings, names = warnings or Warnings(), conditions_of(rows)
    parts = [
        _of_measure(answered(own), names, measure, warnings) for measure, own in by_measure(rows)
    ]
    return stacked(parts if names else [], COLUMNS)


def _of_measure(
    rows: pd.DataFrame, names: list[str], measure: str, warnings: Warnings
) -> pd.DataFrame:
    table = _sizes(rows, names).assign(measure=measure, reason="")
    table[[*FIGURES, "general_low", "general_high"]] = np.nan
    in_control = rows["condition"] == CONTROL
    if not in_control.any():
        table["reason"] = NO_CONTROL
    elif len(names) > MAX_CONDITIONS:
        table["reason"] = TOO_MANY
    elif names:
        _estimate(table, rows, warnings)
        for claim in rows["claim"][~rows["claim"].isin(rows["claim"][in_control])].unique():
            warnings.add(CLAIM_WITHOUT_CONTROL, kpi=measure, claim=claim)
    for name, reason in zip(names, table["reason"], strict=True):
        if reason:
            warnings.add(reason, kpi=measure, condition=name)
    return table.assign(p_adjusted=holm(table["p"]))


def _sizes(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    arms = rows.groupby("condition")
    texts = rows[rows["text"] != ""].drop_duplicates(["claim", "text"])
    sizes = {
        "n": arms.size(),
        "n_texts": texts["condition"].value_counts(),
        "n_people": arms["participant"].nunique(),
        "n_claims": arms["claim"].nunique(),
    }
    columns = {key: n.reindex(names, fill_value=0).to_numpy(dtype=int) for key, n in sizes.items()}
    return pd.DataFrame({"condition": names, **columns})


def _estimate(table: pd.DataFrame, rows: pd.DataFrame, warnings: Warnings) -> None:
    """Fills in the table's figures."""
    measure, terms = (
        table["measure"].iloc[0],
        indicators(rows["condition"], list(table["condition"])),
    )
    found = fit(rows, terms)
    estimates = found.estimates()
    table[[*FIGURES, "reason"]] = estimates[[*FIGURES, "reason"]]
    table.loc[table["n"] == 0, "reason"] = NO_ANSWERS
    clear, wary = (holm(estimates[key]) < SIGNIFICANCE for key in ("p", "wary_p"))
    doubts = {
        FRAGILE: (table["n_people"] < FEW_PEOPLE) & clear & ~wary,
        SOME_CLAIMS: table["effect"].notna() & (table["n_claims"] < rows["claim"].nunique()),
    }
    for doubt, applies in doubts.items():
        for name in table["condition"][applies]:
            warnings.add(doubt, kpi=measure, condition=name)
    if found.n_idle:
        line = (
            f"The effects gain nothing from {count(found.n_idle, 'answer')} of {len(rows):,}: too "
            "few others share their claim, or their category of a covariate, to compare them with."
        )
        warnings.add(Caution(line) if found.n_idle > 0.1 * len(rows) else line, kpi=measure)

    claims, unnamed = pd.factorize(rows["claim"])[0], (rows["text"] == "").to_numpy()
    texts = rows.groupby(["claim", "text"], sort=False).ngroup().to_numpy()
    general = np.full(len(table), np.nan)
    for term in np.flatnonzero(table["reason"] == "").tolist():
        arm, own = table.iloc[term], terms[:, term] == 1
        if unnamed[own].any() or arm["n_texts"] == 1:
            reason = NO_TEXTS if unnamed[own].any() else ONE_TEXT
            warnings.add(reason, kpi=measure, condition=arm["condition"])
        else:
            margin = arm["high"] - arm["effect"]
            general[term] = general_margin(found, term, margin, claims, np.where(own, texts, -1))
    table["general_low"] = np.minimum(table["effect"] - general, table["low"])
    table["general_high"] = np.maximum(table["effect"] + general, table["high"])
