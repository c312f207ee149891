"""One row for each KPI and pair that both people and the panel judged.

Whatever the sides, a pair's `first` text is the one whose id sorts first.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.evaluation.calibration.terms import LENGTH_RATIO
from analysis.evaluation.frames import checked
from analysis.judgments import prepare

KEYS = ["kpi", "claim", "first", "second"]
RATING_LABELS = ("persona", "claim", "kpi", "left", "right")
RATING_MEASURES = ("left_score", "right_score", "left_chosen")

# By claim and text.
Lengths = Mapping[tuple[str, str], int]


def pair_table(judgments: pd.DataFrame, ratings: pd.DataFrame, lengths: Lengths) -> pd.DataFrame:
    """`ratings` has a row for each persona, pair, order and KPI, with NaN for no valid reply."""
    pairs = _people(judgments).merge(_panel(ratings), on=KEYS).sort_values(KEYS, ignore_index=True)
    pairs["panel_first"] = _leaning(pairs["gap"])
    pairs["agreement"] = _alike(pairs["panel_first"], pairs["people_first"])
    pairs["vote_agreement"] = _alike(_leaning(pairs["votes_first"] - 0.5), pairs["people_first"])
    first, second = (
        np.array([lengths.get(key, np.nan) for key in zip(pairs["claim"], pairs[at], strict=True)])
        for at in ("first", "second")
    )
    longer = [first >= LENGTH_RATIO * second, second >= LENGTH_RATIO * first]
    first_is_longer = np.select(longer, [1.0, 0.0], np.nan)
    pairs["panel_longer"] = _alike(pairs["panel_first"], first_is_longer)
    pairs["people_longer"] = _alike(pairs["people_first"], first_is_longer)
    return pairs


def _people(judgments: pd.DataFrame) -> pd.DataFrame:
    rows = _oriented(prepare(judgments)[0])
    # Someone who judged a pair twice still has one vote, and is never compared with themselves.
    votes = rows.groupby([*KEYS, "annotator"], observed=True)[["first_chosen", "left_chosen"]]
    each = votes.mean().assign(sign=lambda own: 2 * own["first_chosen"] - 1)
    pairs = (
        each.assign(square=each["sign"] ** 2)
        .groupby(KEYS)
        .agg(
            n_people=("sign", "size"),
            people_first=("first_chosen", "mean"),
            people_left=("left_chosen", "mean"),
            total=("sign", "sum"),
            squares=("square", "sum"),
        )
    )
    # Votes of +1 and -1 that agree multiply to 1. Over twos, sum x_i x_j = (sum x)^2 - sum x^2.
    twos = (pairs["n_people"] * (pairs["n_people"] - 1)).replace(0, np.nan)
    pairs["people_agreement"] = (1 + (pairs.pop("total") ** 2 - pairs.pop("squares")) / twos) / 2
    return pairs.reset_index()


def _panel(ratings: pd.DataFrame) -> pd.DataFrame:
    rows = _oriented(checked(ratings, RATING_LABELS, RATING_MEASURES).dropna())
    if rows.duplicated([*KEYS, "persona", "left"]).any():
        raise ValueError("A persona has two ratings of one pair in the same order.")
    rows["lead"] = rows["left_score"] - rows["right_score"]
    rows["gap"] = rows["lead"].where(rows["left"] == rows["first"], -rows["lead"])
    by_persona = rows.groupby([*KEYS, "persona"])
    each = by_persona[["gap", "lead", "first_chosen", "left_chosen"]].mean()
    # With one order alone, a liking for a side would pass for a liking for a text.
    each = each[by_persona.size() == 2]
    pairs = (
        each.assign(steady=(each["first_chosen"] != 0.5).astype(float))
        .groupby(KEYS)
        .agg(
            n_personas=("gap", "size"),
            gap=("gap", "mean"),
            votes_first=("first_chosen", "mean"),
            panel_left=("left_chosen", "mean"),
            left_lead=("lead", "mean"),
            steady=("steady", "mean"),
        )
    )
    return pairs.reset_index()


def _oriented(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.astype({"left_chosen": float} | dict.fromkeys(RATING_LABELS[1:], str))
    in_order = rows["left"] < rows["right"]
    return rows.assign(
        first=rows["left"].where(in_order, rows["right"]),
        second=rows["right"].where(in_order, rows["left"]),
        first_chosen=rows["left_chosen"].where(in_order, 1 - rows["left_chosen"]),
    )


def _leaning(lead: pd.Series) -> pd.Series:
    """1 for the first text, 0 for the second, and a half for a tie."""
    return (np.sign(lead.round(9)) + 1) / 2


def _alike(one: pd.Series, other: pd.Series | np.ndarray) -> pd.Series:
    """How often two choosers agree, from how often each takes the first text."""
    return one * other + (1 - one) * (1 - other)
