import json
from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.evaluation.themes import by_theme, deltas
from analysis.results import as_json


def analyse(*curves):
    """From (theme, scores), one for each claim."""
    rows = [
        ("k", str(claim), theme, iteration, score)
        for claim, (theme, scores) in enumerate(curves, start=1)
        for iteration, score in enumerate(scores, start=1)
    ]
    frame = pd.DataFrame(rows, columns=["kpi", "claim", "theme", "iteration", "score"])
    return as_json(by_theme(frame.sample(frac=1, random_state=0)))


def noisy(seed, lift=0):
    rng = np.random.default_rng(seed)
    levels = [(str(theme), rng.normal(50 + lift * (theme == 0), 5)) for theme in [0, 1, 2, 3] * 5]
    return [(theme, rng.normal(level, 3, rng.integers(9, 26))) for theme, level in levels]


def p_of(found):
    return {row["measure"]: row["p"] for row in found["theme_tests"]}


def test_a_curve_is_of_the_runs_still_going():
    found = analyse(("a", [10, 20, 30]), ("a", [20, 50]), ("a", [60]), ("b", [1]))
    assert [(r["iteration"], r["n"], r["mean"], r["sd"]) for r in found["curves"][:3]] == [
        (1, 3, 30, pytest.approx(stdev([10, 20, 60]))),
        (2, 2, 35, pytest.approx(stdev([20, 50]))),
        (3, 1, 30, None),
    ]


def test_peak_and_delta_of_a_worked_example():
    found = analyse(("a", [40, 42, 44, 50, 58, 72, 61, 72, 30]))
    [peak], [delta] = found["peaks"], found["deltas"]
    assert (peak["top_scores"], peak["peak"]) == ([72, 72, 61, 58, 50], 62.6)
    assert (delta["best_iteration"], delta["delta"]) == (6, 60 - 42)


@given(st.lists(st.integers(0, 100), min_size=3, max_size=25))
def test_a_delta_matches_plain_slices(scores):
    best = scores.index(max(scores))
    expected = fmean(scores[max(0, best - 2) : best + 1]) - fmean(scores[:3])
    assert deltas(np.array([scores], dtype=float))[0] == pytest.approx(expected)


def test_each_test_ranks_what_it_says():
    curves = noisy(0)
    found = analyse(*curves)
    tops = [[sorted(s)[-5:] for theme, s in curves if theme == name] for name in "0123"]
    gains = [[row["delta"] for row in found["deltas"] if row["theme"] == name] for name in "0123"]
    assert p_of(found) == pytest.approx(
        {
            "top_scores": stats.kruskal(*map(np.ravel, tops)).pvalue,
            "peak": stats.kruskal(*(np.mean(own, axis=1) for own in tops)).pvalue,
            "delta": stats.kruskal(*gains).pvalue,
        }
    )


def test_a_planted_theme_is_found():
    found = analyse(*noisy(0, lift=25))
    assert p_of(found)["peak"] < 0.05
    pairs = [row for row in found["theme_pairs"] if row["measure"] == "top_scores"]
    assert all(row["p_holm"] < 0.001 for row in pairs if row["theme"] == "0")


def test_with_no_effect_only_the_papers_test_finds_one_and_deltas_are_at_chance(monkeypatch):
    monkeypatch.setattr("analysis.evaluation.themes.SHUFFLES", 50)
    results = [analyse(*noisy(seed)) for seed in range(20)]
    passed = pd.DataFrame(map(p_of, results)).lt(0.05).mean()
    assert passed["top_scores"] > 0.4
    assert max(passed["peak"], passed["delta"]) <= 0.1
    gains = pd.DataFrame(row for found in results for row in found["deltas"])
    assert gains["delta"].mean() > 1
    assert gains["delta"].mean() == pytest.approx(gains["chance_delta"].mean(), abs=0.4)


@pytest.mark.parametrize(
    ("curves", "reason"),
    [
        ([], "no iterations"),
        ([("a", range(9)), ("a", range(1, 9))], "at least two themes"),
        ([("a", [50] * 9), ("a", [50] * 9), ("b", [50] * 9)], "all the scores are equal"),
        ([("a", [1, 2]), ("b", [3])], "A delta needs at least 3"),
        ([("a", range(9)), ("b", range(2, 9))], "each theme has only one score"),
        ([("", range(9)), ("", range(2, 9))], "no theme are left out"),
    ],
)
def test_too_little_data_gives_a_reason(curves, reason):
    assert reason in json.dumps(analyse(*curves), allow_nan=False)


def test_a_curve_with_a_gap_is_refused():
    frame = pd.DataFrame({"kpi": "k", "claim": "1", "theme": "a", "iteration": [1, 3], "score": 5})
    with pytest.raises(ValueError, match="a score for each iteration"):
        by_theme(frame)
