"""One row for each KPI and pair: what a model made of it, and what people did.

Whatever the sides, a pair's `first` text is the one whose id sorts first.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from analysis.evaluation.calibration.terms import LENGTH_RATIO
from analysis.evaluation.frames import checked
from analysis.judgments import TIE, prepare, tied

KEYS = ["kpi", "claim", "first", "second"]
RATING_LABELS = ("persona", "claim", "kpi", "left", "right")
RATING_MEASURES = ("left_score", "right_score", "left_chosen")

# By claim and text.
Lengths = Mapping[tuple[str, str], int]


def pair_table(judgments: pd.DataFrame, ratings: pd.DataFrame, lengths: Lengths) -> pd.DataFrame:
    """`ratings` has a row for each persona, pair, order and KPI, with NaN for no valid reply.

    Its `left_chosen` is 0.5 for a tie. A judge by rubric is one persona, with no scores.
    """
    return with_people(pair_verdicts(ratings, lengths), judgments)


def pair_verdicts(ratings: pd.DataFrame, lengths: Lengths) -> pd.DataFrame:
    """The model's side alone. Its `verdict` is 1 for the first text, 0 for the second, or a tie.

    A persona votes for a text only by choosing it in both orders, and the text with more votes
    wins. So a pair has one verdict, however many calls it took.
    """
    rows = checked(ratings, RATING_LABELS, RATING_MEASURES)
    scored = rows["left_score"].notna().any()
    rows = _oriented(rows.dropna(subset=list(RATING_MEASURES) if scored else ["left_chosen"]))
    if rows.duplicated([*KEYS, "persona", "left"]).any():
        raise ValueError("A persona has two ratings of one pair in the same order.")
    rows["lead"] = rows["left_score"] - rows["right_score"]
    rows["gap"] = rows["lead"].where(rows["left"] == rows["first"], -rows["lead"])
    by_persona = rows.groupby([*KEYS, "persona"])
    each = by_persona[["gap", "lead", "first_chosen", "left_chosen"]].mean()
    each["steady"] = (by_persona["first_chosen"].nunique() == 1).astype(float)
    each["vote"] = each["first_chosen"].where(each["steady"] == 1, TIE)
    # With one order alone, a liking for a side would pass for a liking for a text.
    pairs = (
        each[by_persona.size() == 2]
        .groupby(KEYS)
        .agg(
            n_personas=("gap", "size"),
            gap=("gap", "mean"),
            votes_first=("vote", "mean"),
            panel_left=("left_chosen", "mean"),
            left_lead=("lead", "mean"),
            steady=("steady", "mean"),
        )
        .reset_index()
    )
    pairs["verdict"] = _leaning(pairs["votes_first"] - TIE)
    # A refinement goes by a panel's scores, so those are what a calibration tests.
    pairs["panel_first"] = _leaning(pairs["gap"]) if scored else pairs["verdict"]
    first, second = (
        np.array([lengths.get(key, np.nan) for key in zip(pairs["claim"], pairs[at], strict=True)])
        for at in ("first", "second")
    )
    longer = [first >= LENGTH_RATIO * second, second >= LENGTH_RATIO * first]
    pairs["first_is_longer"] = np.select(longer, [1.0, 0.0], np.nan)
    pairs["panel_longer"] = _alike(pairs["panel_first"], pairs["first_is_longer"])
    pairs["verdict_longer"] = _alike(pairs["verdict"], pairs["first_is_longer"])
    return pairs


def with_people(verdicts: pd.DataFrame, judgments: pd.DataFrame) -> pd.DataFrame:
    """Those of the model's pairs that people judged too, with how far the two agree."""
    pairs = _people(judgments).merge(verdicts, on=KEYS).sort_values(KEYS, ignore_index=True)
    people = pairs["people_first"]
    pairs["agreement"] = _alike(pairs["panel_first"], people)
    pairs["vote_agreement"] = _alike(pairs["verdict"], people)
    pairs["people_longer"] = _alike(people, pairs["first_is_longer"])
    ties, given = pairs["people_tied"], [pairs["verdict"] == 1, pairs["verdict"] == 0]
    pairs["same_answer"] = np.select(given, [people - ties / 2, 1 - people - ties / 2], ties)
    return pairs


def _people(judgments: pd.DataFrame) -> pd.DataFrame:
    rows = _oriented(prepare(judgments)[0])
    rows["tied"] = tied(rows).astype(float)
    # Someone who judged a pair twice still has one vote, and is never compared with themselves.
    votes = rows.groupby([*KEYS, "annotator"], observed=True)
    each = votes[["first_chosen", "left_chosen", "tied"]].mean()
    pairs = each.groupby(KEYS).agg(
        n_people=("tied", "size"),
        people_first=("first_chosen", "mean"),
        people_left=("left_chosen", "mean"),
        people_tied=("tied", "mean"),
    )
    twos = (pairs["n_people"] * (pairs["n_people"] - 1)).replace(0, np.nan)

    def product(values: pd.Series) -> pd.Series:
        """The mean over every two people, by sum x_i x_j = (sum x)^2 - sum x^2."""
        return (values.groupby(KEYS).sum() ** 2 - (values**2).groupby(KEYS).sum()) / twos

    # Votes of +1 and -1 that agree multiply to 1. A tie is 0, and so agrees by half.
    pairs["people_agreement"] = (1 + product(2 * each["first_chosen"] - 1)) / 2
    first, ties = each["first_chosen"] - each["tied"] / 2, each["tied"]
    pairs["people_same_answer"] = product(first) + product(ties) + product(1 - first - ties)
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


def _alike(one: pd.Series, other: pd.Series) -> pd.Series:
    """How often two choosers agree, from how often each takes the first. A tie agrees by half."""
    return one * other + (1 - one) * (1 - other)
