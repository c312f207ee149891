"""A calibration's tables, and the paired comparison of two, from `pairs.pair_table`."""

from itertools import pairwise

import numpy as np
import pandas as pd

from analysis.evaluation.calibration.intervals import Mean, mean_of, share_of
from analysis.evaluation.calibration.pairs import KEYS
from analysis.evaluation.calibration.terms import (
    CHANCE,
    CLAIMS_TO_CLUSTER,
    COMPARISON_COLUMNS,
    GAP_BANDS,
    GAP_COLUMNS,
    MEASURE_COLUMNS,
    REACH_COLUMNS,
    TOO_LITTLE,
    VERDICT_COLUMNS,
)
from analysis.evaluation.calibration.verdict import decide
from analysis.judgments import TIE
from analysis.results import Result

COMPARED = ("agreement", "panel_left", "steady", "panel_longer")
_DECIDING = ("agreement", "people_agreement", "panel_left")


def verdicts(pairs: pd.DataFrame, kpis: list[str]) -> pd.DataFrame:
    """A row for each of `kpis`, even one with no pairs.

    The verdict is for these claims, so that one more cannot take it away by changing the question.
    Where the interval by claim gives the same, it holds across claims and that interval is quoted.
    """
    rows = []
    for kpi in kpis:
        own = pairs[pairs["kpi"] == kpi]
        these, general = (
            [share_of(own, name, by_claim=by_claim) for name in _DECIDING]
            for by_claim in (False, True)
        )
        found, n_claims = decide(*these), own.loc[own["agreement"].notna(), "claim"].nunique()
        alike = decide(*general) == found
        across = alike and n_claims >= CLAIMS_TO_CLUSTER and found.verdict != TOO_LITTLE
        agreement, people, _ = general if across else these
        figures = *agreement, CHANCE, people.n_pairs, people.value
        rows.append((kpi, *found, *figures, n_claims, across))
    return pd.DataFrame(rows, columns=[*VERDICT_COLUMNS, *REACH_COLUMNS])


def calibration(pairs: pd.DataFrame, kpis: list[str]) -> Result:
    measures: list[tuple[object, ...]] = []
    bands = []
    for kpi in kpis:
        own = pairs[pairs["kpi"] == kpi]
        measures += [(kpi, name, *found, CHANCE) for name, found in _shares(own).items()]
        measures += [(kpi, name, *found, 0.0) for name, found in _differences(own).items()]
        measures += [(kpi, *row) for row in _same_answers(own)]
        gaps = own["gap"].abs().round(9)
        for start, end in pairwise([*GAP_BANDS, np.inf]):
            found = share_of(own[gaps.between(start, end, "left")], "agreement")
            bands.append((kpi, start, min(end, 100), *found, CHANCE))
    tables = {
        "verdicts": verdicts(pairs, kpis),
        "measures": pd.DataFrame(measures, columns=MEASURE_COLUMNS),
        "by_score_gap": pd.DataFrame(bands, columns=GAP_COLUMNS),
    }
    return Result(tables, ())


def comparison(one: pd.DataFrame, other: pd.DataFrame, kpis: list[str]) -> Result:
    """On the pairs that both panels judged. A difference is `one` less `other`."""
    both = one.merge(other[[*KEYS, *COMPARED]], on=KEYS, suffixes=("", "_other"))
    rows = []
    for kpi in kpis:
        own = both[both["kpi"] == kpi]
        for name in COMPARED:
            n_pairs, *difference = mean_of(own, own[name] - own[f"{name}_other"])
            sides = (end for side in (name, f"{name}_other") for end in share_of(own, side)[1:])
            rows.append((kpi, name, n_pairs, *sides, CHANCE, *difference))
    return Result({"comparison": pd.DataFrame(rows, columns=COMPARISON_COLUMNS)}, ())


def _shares(pairs: pd.DataFrame) -> dict[str, Mean]:
    names = (
        "agreement",
        "vote_agreement",
        "people_agreement",
        "panel_left",
        "people_left",
        "steady",
        "panel_longer",
        "people_longer",
    )
    shared = share_of(pairs[pairs["n_people"] > 1], "agreement")
    return {name: share_of(pairs, name) for name in names} | {"agreement_where_shared": shared}


def _same_answers(pairs: pd.DataFrame) -> list[tuple[object, ...]]:
    """Agreement with a tie as a third answer, where people gave any."""
    if "people_tied" not in pairs or not (people := pairs["people_tied"].mean()) > 0:
        return []
    tie_rates = {"same_answer": (pairs["verdict"] == TIE).mean(), "people_same_answer": people}
    return [
        (name, *share_of(pairs, name), ties * people + (1 - ties) * (1 - people) / 2)
        for name, ties in tie_rates.items()
    ]


def _differences(pairs: pd.DataFrame) -> dict[str, Mean]:
    return {
        "agreement_less_people": mean_of(pairs, pairs["agreement"] - pairs["people_agreement"]),
        "longer_less_people": mean_of(pairs, pairs["panel_longer"] - pairs["people_longer"]),
        "left_lead": mean_of(pairs, pairs["left_lead"]),
    }
