"""Whom a finding describes, and whether it rests on one annotator who judged far more than others.

The effects model counts such an annotator as one person. But where the others say little, that
person can still decide who leads, and no leader is then called clear.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.judgments import FACTORS, groups
from analysis.ranking.effects.combinations import Contrasts, has_combinations
from analysis.ranking.effects.model import Fit

_LARGEST = ("largest_share", "dominant", "decides")
_LEADERS = ("their_technique", "their_style", "others_technique", "others_style")
EFFECT_COLUMNS = ("kpi", "n_annotators", "n_claims", *_LARGEST, *_LEADERS)
TEXT_COLUMNS = ("claim", "kpi", "n_annotators", *_LARGEST)
# A dominant annotator gave at least this share, and over this many times the others' mean.
DOMINANT_SHARE, DOMINANT_RATIO = 0.25, 2


class ClaimScope(NamedTuple):
    n_annotators: int
    # The number of the annotator who judged most.
    largest: int
    share: float
    dominant: bool
    # They are dominant, and without them another text leads.
    decides: bool


def scope_of_effects(judgments: pd.DataFrame, fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Per KPI. Beside a dominant annotator stand the leaders by their choices and the others'."""
    rows = []
    for (kpi,), own in groups(judgments, ["kpi"]):
        if not has_combinations(fit := fits[kpi]):
            continue
        judges, contrasts = fit.choices.judges, Contrasts.of_combinations(fit)
        largest, share, dominant = _largest(judges)
        decides, labels = False, [""] * len(_LEADERS)
        if dominant and contrasts.labels["component"].max() == 1:
            parts = (fit.refitted(keep) for keep in (judges == largest, judges != largest))
            leader, theirs, others = (
                (contrasts.matrix @ each.shared).round(9).argmax() for each in (fit, *parts)
            )
            decides = others != leader
            labels = list(contrasts.labels[list(FACTORS)].to_numpy()[[theirs, others]].ravel())
        who = share, own["annotator"].cat.categories[largest] if dominant else "", decides
        rows.append((kpi, fit.choices.n_annotators, len(fit.layout.claims), *who, *labels))
    return pd.DataFrame(rows, columns=EFFECT_COLUMNS)


def scope_of_texts(judgments: pd.DataFrame, fits: Mapping[str, Fit]) -> pd.DataFrame:
    """Per claim and KPI."""
    names = judgments["annotator"].cat.categories
    rows = [
        (claim, kpi, n, share, names[largest] if dominant else "", decides)
        for kpi, fit in fits.items()
        for claim, (n, largest, share, dominant, decides) in claim_scopes(fit).items()
    ]
    return pd.DataFrame(rows, columns=TEXT_COLUMNS)


def claim_scopes(fit: Fit) -> dict[str, ClaimScope]:
    """By judged claim."""
    judges, claim = fit.choices.judges, fit.layout.texts["claim"].to_numpy()[fit.choices.left]
    found, dropped = {}, np.zeros(len(judges), dtype=bool)
    for name, own in pd.Series(claim).groupby(claim, sort=False).indices.items():
        largest, share, dominant = _largest(judges[own])
        dropped[own] = dominant & (judges[own] == largest)
        found[str(name)] = len(np.unique(judges[own])), largest, share, dominant
    # One fit serves every claim.
    strengths = fit.strengths, (fit.refitted(~dropped) if dropped.any() else fit).strengths
    scopes = {}
    for name, (n, largest, share, dominant) in found.items():
        leader, without = (each[fit.layout.claims[name]].round(9).argmax() for each in strengths)
        scopes[name] = ClaimScope(n, largest, share, dominant, bool(dominant and leader != without))
    return scopes


def _largest(judges: np.ndarray) -> tuple[int, float, bool]:
    numbers, sizes = np.unique(judges, return_counts=True)
    share = sizes.max() / len(judges)
    dominant = share >= DOMINANT_SHARE and share * (len(sizes) - 1) > DOMINANT_RATIO * (1 - share)
    return int(numbers[sizes.argmax()]), float(share), bool(dominant)
