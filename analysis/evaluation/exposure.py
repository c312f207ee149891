"""The simulated experiment: does a reply lower how a claim is rated? The paper's Table 5."""

import numpy as np
import pandas as pd

from analysis.conventions import CONDITIONS, CONTROL, REFINED, VANILLA
from analysis.evaluation.frames import checked
from analysis.inference.differences import over_personas_and_claims
from analysis.inference.multiple_tests import holm
from analysis.inference.rank_tests import compare_groups
from analysis.phrases import count
from analysis.results import Result, Warnings

CONTRASTS = ((VANILLA, CONTROL), (REFINED, CONTROL), (REFINED, VANILLA))

CONDITION_COLUMNS = ("condition", "kpi", "n", "mean", "sd")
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


def exposure(ratings: pd.DataFrame) -> Result:
    """From rows of `condition, kpi, claim, persona, score`. A missing score is left out."""
    frame = checked(ratings, ["condition", "kpi", "claim", "persona"], ["score"])
    if unknown := sorted(set(frame["condition"]) - set(CONDITIONS)):
        raise ValueError(f"Unknown condition {unknown[0]!r}; use {', '.join(CONDITIONS)}.")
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

    conditions, tests, differences = [], [], []
    for kpi in frame["kpi"].unique():
        rated = frame[frame["kpi"] == kpi].dropna(subset="score")
        groups = {name: rated[rated["condition"] == name] for name in CONDITIONS}
        for name, rows in groups.items():
            conditions.append((name, kpi, len(rows), rows["score"].mean(), rows["score"].std()))
            if len(rows) < 2:
                warnings.add("A mean needs one rating, and an SD two.", kpi=f"{kpi}, {name}")
        scores = {name: rows["score"].to_numpy() for name, rows in groups.items()}
        test = compare_groups(scores, "bonferroni", "condition")
        tests.append((kpi, len(rated), test.h, test.p))
        if test.reason:
            warnings.add(f"There is no Kruskal-Wallis or Dunn test: {test.reason}.", kpi=kpi)
        dunn = {frozenset(names): p for *names, p in test.pairs}
        for condition, baseline in CONTRASTS:
            cells = _cells(groups[condition]) - _cells(groups[baseline])
            *figures, reason = over_personas_and_claims(cells)
            if reason:
                place = f"{kpi}, {condition} against {baseline}"
                warnings.add(f"A difference has no interval: {reason}.", kpi=place)
            sizes = (int(cells.notna().any(axis=axis).sum()) for axis in (1, 0))
            dunn_p = dunn.get(frozenset((condition, baseline)), np.nan)
            differences.append((kpi, condition, baseline, dunn_p, *sizes, *figures))

    contrasts = pd.DataFrame(differences, columns=DIFFERENCE_COLUMNS)
    tables = {
        "conditions": pd.DataFrame(conditions, columns=CONDITION_COLUMNS),
        "condition_tests": pd.DataFrame(tests, columns=TEST_COLUMNS),
        "differences": contrasts.assign(p_holm=holm(contrasts["p"])),
    }
    return Result(tables, warnings.lines())


def _cells(ratings: pd.DataFrame) -> pd.DataFrame:
    """A claim's texts are averaged, so that how they differ counts as variation between claims."""
    return ratings.groupby(["persona", "claim"])["score"].mean().unstack()
