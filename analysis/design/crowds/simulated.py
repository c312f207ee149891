"""Simulated votes on a crowd's design, for checking the planner."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from analysis.design.crowds.hands import Meeting, deal_crowd
from analysis.design.crowds.precision import TYPICAL_VARIATION, Variation


def dealt_systems(
    systems: int, claims: int, annotators: int, judges: int, claims_each: int | None = None
) -> np.ndarray:
    """A row for each showing: its annotator, claim, left system and right system."""
    pairs = [(claim, *both) for claim in range(claims) for both in combinations(range(systems), 2)]
    cards = deal_crowd([Meeting(*pair) for pair in pairs], annotators, judges, claims_each, "0")
    rows = [
        (annotator, pairs[pair][0], *pairs[pair][1:][:: 1 if first_on_left else -1])
        for annotator, pair, first_on_left in cards
    ]
    return np.array(rows)


def simulated_votes(
    dealt: np.ndarray,
    strengths: np.ndarray,
    rng: np.random.Generator,
    variation: Variation = TYPICAL_VARIATION,
) -> pd.DataFrame:
    """Judgments of one KPI, on new claims and by new annotators."""
    who, claim, left, right = dealt.T
    _, visit = np.unique(dealt[:, :2], axis=0, return_inverse=True)
    odds = strengths[left] - strengths[right]
    for rows, sd in (claim, variation.claim), (who, variation.taste), (visit, variation.text_taste):
        terms = rng.normal(0, sd, (rows.max() + 1, len(strengths)))
        odds = odds + terms[rows, left] - terms[rows, right]
    ids = {"annotator": who, "claim": claim, "left": left, "right": right}
    frame = pd.DataFrame(ids | {"left_condition": left, "right_condition": right}).astype(str)
    return frame.assign(kpi="simulated", left_chosen=rng.random(len(odds)) < special.expit(odds))
