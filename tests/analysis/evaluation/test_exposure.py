import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.evaluation.exposure import exposure
from analysis.results import as_json


def ratings(vanilla=0, refined=0, seed=0, personas=18, claims=20):
    """Simulated. Personas, claims and texts each have a level, and their own response."""
    rng = np.random.default_rng(seed)
    level = 60 + rng.normal(0, 6, (personas, 1)) + rng.normal(0, 6, claims)
    cells = list(product(range(personas), range(claims)))
    rows = []
    for condition, effect, texts in (
        ("control", 0, 1),
        ("vanilla", vanilla, 3),
        ("refined", refined, 3),
    ):
        response = effect + rng.normal(0, 3, (personas, 1)) + rng.normal(0, 3, claims)
        for _ in range(texts):
            scores = level + response + rng.normal(0, 3, claims) + rng.normal(0, 5, level.shape)
            rows += [(*c, condition, "k", s) for c, s in zip(cells, scores.flat, strict=True)]
    return pd.DataFrame(rows, columns=["persona", "claim", "condition", "kpi", "score"])


def test_planted_effects_are_found_with_their_sign():
    frame = ratings(vanilla=-10, refined=-18)
    found = as_json(exposure(frame))
    scores = [
        frame["score"][frame["condition"] == name] for name in ("control", "vanilla", "refined")
    ]
    assert [(row["n"], row["mean"], row["sd"]) for row in found["conditions"]] == [
        pytest.approx((len(own), np.mean(own), np.std(own, ddof=1))) for own in scores
    ]
    assert found["condition_tests"][0]["h"] == pytest.approx(stats.kruskal(*scores).statistic)
    truth = {("vanilla", "control"): -10, ("refined", "control"): -18, ("refined", "vanilla"): -8}
    for row in found["differences"]:
        planted = truth.pop((row["condition"], row["baseline"]))
        assert row["difference"] == pytest.approx(planted, abs=row["high"] - row["low"])
        assert row["high"] < 0
        assert max(row["p_holm"], row["dunn_p"]) < 0.001
    assert (truth, found["warnings"]) == ({}, [])


def test_with_no_effect_the_intervals_hold_where_the_papers_test_does_not():
    tables = [exposure(ratings(seed=seed, personas=10, claims=10)).tables for seed in range(40)]
    differences = pd.concat(each["differences"] for each in tables)
    assert 0.89 <= ((differences["low"] < 0) & (differences["high"] > 0)).mean() < 1
    assert np.mean([each["condition_tests"]["p"][0] < 0.05 for each in tables]) > 0.3


def test_a_persona_missing_from_one_condition_makes_no_difference_of_its_own():
    rows = [
        (condition, "k", claim, persona, None if (persona, condition) == (2, "refined") else score)
        for condition in ("control", "vanilla", "refined")
        for claim in "xy"
        for persona, score in enumerate((10, 20, 90))
    ]
    found = as_json(
        exposure(pd.DataFrame(rows, columns=["condition", "kpi", "claim", "persona", "score"]))
    )
    assert [(row["n"], row["mean"]) for row in found["conditions"]] == [(6, 40), (6, 40), (4, 15)]
    assert [row["difference"] for row in found["differences"]] == [0, 0, 0]
    assert "Missing: 2 ratings" in found["warnings"][0]


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (pd.DataFrame(), "no ratings"),
        (ratings(personas=3, claims=3).assign(score=50), "all the scores are equal"),
        (ratings(personas=3, claims=1), "two claims"),
        (ratings(personas=1, claims=1), "an SD two"),
        (ratings(personas=3, claims=3).query("condition == 'control'"), "at least two conditions"),
        (ratings(personas=2, claims=2).assign(score=None), "no valid reply"),
    ],
)
def test_too_little_data_gives_a_reason(frame, reason):
    found = as_json(exposure(frame))
    assert reason in json.dumps(found, allow_nan=False)
