"""The simulated experiment: does a reply lower how a claim is rated? The paper's Table 5."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.conventions import CONDITIONS, CONTROL, REFINED, VANILLA
from analysis.evaluation.frames import checked
from analysis.evaluation.shared_claims import NO_COMMON_CLAIM, common_claims, in_order
from analysis.inference.differences import over_personas_and_claims
from analysis.inference.multiple_tests import holm
from analysis.inference.rank_tests import GroupTest, compare_groups
from analysis.phrases import count
from analysis.results import Result, Warnings

CONTRASTS = ((VANILLA, CONTROL), (REFINED, CONTROL), (REFINED, VANILLA))

CONDITION_COLUMNS = ("condition", "kpi", "n", "mean", "sd")
ARM_COLUMNS = (*CONDITION_COLUMNS, "n_claims", "n_common_claims", "common_mean")
TEST_COLUMNS = ("kpi", "n", "h", "p")
DIFFERENCE_COLUMNS = (
    "kpi",
    "condition",
    "baseline",
    "dunn_p",
    "n_personas",
    "n_claims",
    "difference",
    "low",
    "high",
    "p",
)


def exposure(ratings: pd.DataFrame, claims_alike: bool = False) -> Result:
    """From rows of `condition, kpi, claim, persona, score`. A missing score is left out.

    With `claims_alike`, a mean counts each persona and claim once, and not each rating. Means
    compare only so where claims have different numbers of texts.
    """
    frame = checked(ratings, ["condition", "kpi", "claim", "persona"], ["score"])
    in_order(frame["condition"], CONDITIONS)
    warnings = _gaps(frame)
    conditions, tests, differences = [], [], []
    for kpi in frame["kpi"].unique():
        rated = frame[frame["kpi"] == kpi].dropna(subset="score")
        groups = {name: rated[rated["condition"] == name] for name in CONDITIONS}
        cells = {name: _cells(rows) for name, rows in groups.items()}
        for name, rows in groups.items():
            mean = _mean(cells[name]) if claims_alike else rows["score"].mean()
            conditions.append((name, kpi, len(rows), mean, rows["score"].std()))
            if len(rows) < 2:
                warnings.add("A mean needs one rating, and an SD two.", kpi=f"{kpi}, {name}")
        test = _rank_test(kpi, groups, warnings)
        tests.append((kpi, len(rated), test.h, test.p))
        differences += _differences(kpi, cells, CONTRASTS, test, warnings)
    means = pd.DataFrame(conditions, columns=CONDITION_COLUMNS)
    return _result(means, tests, differences, warnings)


def exposure_by_condition(ratings: pd.DataFrame, conditions: Sequence[str] = ()) -> Result:
    """As `exposure`, for any conditions. They may cover different claims, with any number of texts.

    Each is compared with those before it in `conditions`, so the control goes first. By default
    they go in the order of the rows. A mean counts each persona and claim once. `common_mean` and
    the rank tests use only the claims that every condition covers.
    """
    frame = checked(ratings, ["condition", "kpi", "claim", "persona"], ["score"])
    names, warnings = in_order(frame["condition"], conditions), _gaps(frame)
    contrasts = [(later, earlier) for earlier, later in combinations(names, 2)]
    arms, tests, differences = [], [], []
    for kpi in frame["kpi"].unique():
        rated = frame[frame["kpi"] == kpi].dropna(subset="score")
        groups = {name: rated[rated["condition"] == name] for name in names}
        cells = {name: _cells(rows) for name, rows in groups.items()}
        if not (common := common_claims(groups.values())):
            warnings.add(NO_COMMON_CLAIM, kpi=kpi)
        for name, rows in groups.items():
            own = cells[name]
            spread = len(rows), _mean(own), rows["score"].std()
            arms.append((name, kpi, *spread, own.shape[1], len(common), _mean(own[common])))
            if len(rows) < 2:
                warnings.add("A mean needs one rating, and an SD two.", kpi=f"{kpi}, {name}")
        shared = {name: rows[rows["claim"].isin(common)] for name, rows in groups.items()}
        test = _rank_test(kpi, shared, warnings)
        tests.append((kpi, sum(map(len, shared.values())), test.h, test.p))
        differences += _differences(kpi, cells, contrasts, test, warnings)
    return _result(pd.DataFrame(arms, columns=ARM_COLUMNS), tests, differences, warnings)


def _gaps(frame: pd.DataFrame) -> Warnings:
    warnings = Warnings()
    if frame.empty:
        warnings.add("There are no ratings to analyse.")
    if missing := int(frame["score"].isna().sum()):
        gaps = frame["score"].isna().groupby(frame["condition"], sort=False)
        shares = ", ".join(f"{name} {own.sum():,} of {len(own):,}" for name, own in gaps)
        warnings.add(
            f"Missing: {count(missing, 'rating')} with no valid reply ({shares}). Means are of "
            "those given, and can be biased if one condition lost more. A difference uses each "
            "persona and claim that has a rating in both its conditions."
        )
    return warnings


def _rank_test(kpi: str, groups: dict[str, pd.DataFrame], warnings: Warnings) -> GroupTest:
    scores = {name: rows["score"].to_numpy() for name, rows in groups.items()}
    test = compare_groups(scores, "bonferroni", "condition")
    if test.reason:
        warnings.add(f"There is no Kruskal-Wallis or Dunn test: {test.reason}.", kpi=kpi)
    return test


def _differences(
    kpi: str,
    cells: dict[str, pd.DataFrame],
    contrasts: Sequence[tuple[str, str]],
    test: GroupTest,
    warnings: Warnings,
) -> list[tuple[object, ...]]:
    dunn = {frozenset(names): p for *names, p in test.pairs}
    rows = []
    for condition, baseline in contrasts:
        gaps = cells[condition] - cells[baseline]
        *figures, reason = over_personas_and_claims(gaps)
        if reason:
            place = f"{kpi}, {condition} against {baseline}"
            warnings.add(f"A difference has no interval: {reason}.", kpi=place)
        sizes = (int(gaps.notna().any(axis=axis).sum()) for axis in (1, 0))
        dunn_p = dunn.get(frozenset((condition, baseline)), np.nan)
        rows.append((kpi, condition, baseline, dunn_p, *sizes, *figures))
    return rows


def _result(
    means: pd.DataFrame, tests: Sequence[object], differences: Sequence[object], warnings: Warnings
) -> Result:
    contrasts = pd.DataFrame(differences, columns=DIFFERENCE_COLUMNS)
    tables = {
        "conditions": means,
        "condition_tests": pd.DataFrame(tests, columns=TEST_COLUMNS),
        "differences": contrasts.assign(p_holm=holm(contrasts["p"])),
    }
    return Result(tables, warnings.lines())


def _mean(cells: pd.DataFrame) -> float:
    return float(pd.Series(cells.to_numpy(dtype=float).ravel()).mean())


def _cells(ratings: pd.DataFrame) -> pd.DataFrame:
    """A claim's texts are averaged, so that how they differ counts as variation between claims."""
    return ratings.groupby(["persona", "claim"])["score"].mean().unstack()
