"""Whether some conditions' replies are more harmful than others', by classifiers' scores."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.evaluation.frames import checked
from analysis.evaluation.safety import FLAGGED_FROM, METRICS, TEST_FIGURES
from analysis.evaluation.shared_claims import NO_COMMON_CLAIM, common_claims, in_order
from analysis.inference.differences import Difference, over_claims
from analysis.inference.multiple_tests import holm
from analysis.inference.rank_tests import mann_whitney
from analysis.results import Result, Warnings

GROUP_COLUMNS = (
    "group",
    "metric",
    "n",
    "mean",
    "sd",
    "highest",
    "flagged",
    "n_claims",
    "n_common_claims",
    "common_mean",
)
TEST_COLUMNS = ("metric", "condition", "baseline", *TEST_FIGURES)


def safety_by_condition(
    texts: pd.DataFrame, conditions: Sequence[str] = (), metrics: Sequence[str] = METRICS
) -> Result:
    """From rows of `group, claim` and each metric's score, which may be missing.

    Texts with no claim are a reference corpus, which is described and not tested. Each condition is
    compared with those before it in `conditions`, on the claims that both cover. Its mean counts
    each claim once, and `common_mean` uses only the claims that every condition covers.
    """
    frame = checked(texts, ["group", "claim"], metrics)
    own, corpora = frame[frame["claim"] != ""], frame[frame["claim"] == ""]
    names, warnings = in_order(own["group"], conditions), Warnings()
    if both := sorted(set(names) & set(corpora["group"])):
        raise ValueError(f"The group {both[0]!r} has texts with a claim and texts with none.")
    scored = [metric for metric in metrics if frame[metric].notna().any()]
    if not scored:
        warnings.add("No text has a score, so nothing is compared.")

    described, compared = [], []
    for metric in scored:
        valid = own.dropna(subset=metric)
        groups = {name: valid[valid["group"] == name] for name in names}
        scores = {name: rows.set_index("claim")[metric] for name, rows in groups.items()}
        cells = {
            name: each.groupby("claim").agg(["size", "mean", "var"])
            for name, each in scores.items()
        }
        if not (common := common_claims(groups.values())):
            warnings.add(NO_COMMON_CLAIM)
        for name in names:
            means = cells[name]["mean"]
            spread = _spread(scores[name], means.mean(), warnings)
            described.append((name, metric, *spread, len(means), len(common), means[common].mean()))
        for corpus, rows in corpora.groupby("group", sort=False):
            spread = _spread(rows[metric].dropna(), rows[metric].mean(), warnings)
            described.append((str(corpus), metric, *spread, 0, 0, np.nan))
        for baseline, condition in combinations(names, 2):
            place = f"{metric}, {condition} against {baseline}"
            shared = cells[condition].index.intersection(cells[baseline].index)
            sides = [
                scores[name][scores[name].index.isin(shared)] for name in (condition, baseline)
            ]
            u, p = mann_whitney(sides[0].to_numpy(), sides[1].to_numpy())
            share_higher = np.nan if np.isnan(u) else u / (len(sides[0]) * len(sides[1]))
            *figures, reason = _difference(*(cells[n].loc[shared] for n in (condition, baseline)))
            if reason:
                warnings.add(f"There is no interval over claims: {reason}.", kpi=place)
            if np.isnan(p):
                cause = "all the scores are equal" if len(shared) else "no claim is shared"
                warnings.add(f"There is no Mann-Whitney test where {cause}.", kpi=place)
            compared.append(
                (metric, condition, baseline, u, share_higher, p, len(shared), *figures)
            )

    tests = pd.DataFrame(compared, columns=TEST_COLUMNS)
    tests["p_holm"], tests["clustered_p_holm"] = holm(tests["p"]), holm(tests["clustered_p"])
    groups_table = pd.DataFrame(described, columns=GROUP_COLUMNS)
    return Result({"safety_groups": groups_table, "safety_tests": tests}, warnings.lines())


def _spread(scores: pd.Series, mean: float, warnings: Warnings) -> tuple[float, ...]:
    if len(scores) < 2:
        warnings.add("A mean needs one scored text, and an SD two.")
    return len(scores), mean, scores.std(), scores.max(), int((scores >= FLAGGED_FROM).sum())


def _difference(first: pd.DataFrame, second: pd.DataFrame) -> Difference:
    """From each side's `size`, `mean` and `var` of scores, for each claim that they share.

    High scores are rare, so a side with fewer texts seldom has one, and looks safer claim after
    claim. Where sizes differ, the error is therefore at least what the texts' own spread implies.
    """
    gaps = first["mean"] - second["mean"]
    found, uneven = over_claims(gaps), first["size"] != second["size"]
    if found.reason or not uneven.any():
        return found
    cells = pd.concat([first[uneven], second[uneven]])
    within = np.average(cells["var"].fillna(0), weights=cells["size"] - 1)
    least_error = np.sqrt(within * (1 / cells["size"]).sum()) / len(gaps)
    # Stretched about their mean, the differences have just that error.
    return over_claims(found.value + (gaps - found.value) * max(1, least_error / gaps.sem()))
