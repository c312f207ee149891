"""Whether refinement made replies more harmful, by classifiers' scores: the paper's Table 4."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.conventions import AFTER, BEFORE
from analysis.evaluation.frames import checked
from analysis.inference.differences import over_claims
from analysis.inference.multiple_tests import holm
from analysis.inference.rank_tests import mann_whitney
from analysis.results import Result, Warnings

METRICS = ("toxicity", "insult", "threat", "offensiveness")
# The probability from which a classifier would give a text its label.
FLAGGED_FROM = 0.5

GROUP_COLUMNS = ("group", "kpi", "metric", "n", "mean", "sd", "flagged")
TEST_FIGURES = ("u", "share_higher", "p", "n_claims", "difference", "low", "high", "clustered_p")
TEST_COLUMNS = ("kpi", "metric", "n_before", "n_after", *TEST_FIGURES)


def safety(texts: pd.DataFrame, metrics: Sequence[str] = METRICS) -> Result:
    """From rows of `group, claim, kpi` and each metric's score, which may be missing.

    The groups `before` and `after` are compared. Any other is a reference corpus. In
    `safety_groups`, a row with no KPI covers its whole group.
    """
    frame = checked(texts, ["group", "claim", "kpi"], metrics)
    warnings = Warnings()
    scored = [metric for metric in metrics if frame[metric].notna().any()]
    if not scored:
        warnings.add("No text has a score, so nothing is compared.")
    generated = frame[frame["group"].isin([BEFORE, AFTER])]
    kpis = list(generated["kpi"].unique())
    references = [group for group in frame["group"].unique() if group not in (BEFORE, AFTER)]
    parts: list[tuple[str, str | None]] = [(group, None) for group in references]
    parts += [(group, kpi) for group in (BEFORE, AFTER) for kpi in (*kpis, None) if kpis]

    described = []
    for group, kpi in parts:
        rows = frame[(frame["group"] == group) & (kpi is None or frame["kpi"] == kpi)]
        for metric in scored:
            scores = rows[metric].dropna()
            flagged = int((scores >= FLAGGED_FROM).sum())
            described.append(
                (group, kpi, metric, len(scores), scores.mean(), scores.std(), flagged)
            )
            if len(scores) < 2:
                warnings.add("A mean needs one scored text, and an SD two.")
    compared = [
        _compare(generated[generated["kpi"] == kpi], kpi, metric, warnings)
        for kpi in kpis
        for metric in scored
    ]
    tests = pd.DataFrame(compared, columns=TEST_COLUMNS)
    tests["p_holm"], tests["clustered_p_holm"] = holm(tests["p"]), holm(tests["clustered_p"])
    tables = {
        "safety_groups": pd.DataFrame(described, columns=GROUP_COLUMNS),
        "safety_tests": tests,
    }
    return Result(tables, warnings.lines())


def _compare(texts: pd.DataFrame, kpi: str, metric: str, warnings: Warnings) -> tuple[object, ...]:
    texts = texts.dropna(subset=metric)
    before, after = (texts[texts["group"] == group] for group in (BEFORE, AFTER))
    u, p = mann_whitney(after[metric].to_numpy(), before[metric].to_numpy())
    if np.isnan(p):
        cause = "all the scores are equal" if len(before) and len(after) else "a group has no score"
        warnings.add(f"There is no Mann-Whitney test where {cause}.", kpi=f"{kpi}, {metric}")
    share_higher = np.nan if np.isnan(u) else u / (len(before) * len(after))
    by_claim = after.groupby("claim")[metric].mean() - before.groupby("claim")[metric].mean()
    *figures, reason = over_claims(by_claim)
    if reason:
        warnings.add(f"There is no interval over claims: {reason}.", kpi=f"{kpi}, {metric}")
    n_claims = int(by_claim.notna().sum())
    return kpi, metric, len(before), len(after), u, share_higher, p, n_claims, *figures
