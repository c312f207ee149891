"""The paper's rank tests, which say why where the data allow no test."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd
import scikit_posthocs
from scipy import stats

from analysis.inference.multiple_tests import holm

Values = Sequence[float] | np.ndarray


@dataclass(frozen=True)
class GroupTest:
    """Kruskal-Wallis, with Dunn's adjusted p for each two groups. NaN comes with a `reason`."""

    h: float = np.nan
    p: float = np.nan
    pairs: tuple[tuple[str, str, float], ...] = ()
    reason: str = ""


def compare_groups(
    groups: Mapping[str, Values], adjust: Literal["holm", "bonferroni"], noun: str
) -> GroupTest:
    """`noun` is what a group is called in a reason. Empty groups are left out."""
    samples = {name: _rankable(values) for name, values in groups.items() if len(values)}
    if len(samples) < 2:
        return GroupTest(reason=f"it needs scores from at least two {noun}s")
    if not np.ptp(np.concatenate(list(samples.values()))):
        return GroupTest(reason="all the scores are equal")
    if all(len(values) == 1 for values in samples.values()):
        return GroupTest(reason=f"each {noun} has only one score")
    h, p = stats.kruskal(*samples.values())
    if not np.isfinite(p):
        # Equal mean ranks can round to an H just under zero.
        h, p = 0, 1
    names = list(samples)
    places = np.repeat(np.arange(len(names)), [len(values) for values in samples.values()])
    frame = pd.DataFrame({"group": places, "value": np.concatenate(list(samples.values()))})
    # Adjusted here, since its own Holm collects all garbage, which takes a tenth of a second.
    dunn = scikit_posthocs.posthoc_dunn(frame, "value", "group")
    raw = np.array([dunn.loc[pair] for pair in combinations(range(len(names)), 2)])
    adjusted = holm(raw) if adjust == "holm" else np.minimum(1, raw * len(raw))
    pairs = zip(combinations(names, 2), adjusted.tolist(), strict=True)
    return GroupTest(
        max(float(h), 0.0),
        float(p),
        tuple((*pair, own) for pair, own in pairs),
    )


def mann_whitney(after: Values, before: Values) -> tuple[float, float]:
    """U of `after` and its two-sided p. NaN where a side is empty or all values are equal."""
    sides = np.asarray(after, dtype=float), np.asarray(before, dtype=float)
    if not all(map(len, sides)) or not np.ptp(np.concatenate(sides)):
        return np.nan, np.nan
    u, p = stats.mannwhitneyu(*sides, alternative="two-sided")
    return float(u), float(p)


def _rankable(values: Values) -> np.ndarray:
    # Means of equal ratings can differ in the last digit, which must not break their tie.
    return np.round(np.asarray(values, dtype=float), 9)
