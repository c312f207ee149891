"""The simulation's and the safety check's statistics for any conditions. All data are simulated."""

import json
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

from analysis.evaluation.condition_safety import safety_by_condition
from analysis.evaluation.exposure import exposure_by_condition
from analysis.results import as_json

RATING = ["condition", "claim", "persona", "score"]


def rated(rows, *order):
    frame = pd.DataFrame(rows, columns=RATING).assign(kpi="k")
    return as_json(exposure_by_condition(frame, order))


def scored(rows):
    frame = pd.DataFrame(rows, columns=["group", "claim", "toxicity"])
    return as_json(safety_by_condition(frame, metrics=["toxicity"]))


def by_pair(rows):
    return {(row["condition"], row["baseline"]): row for row in rows}


def test_a_condition_gains_nothing_from_easy_claims_or_from_many_texts():
    """Every text lowers a rating by 10."""
    level = {"1": 20, "2": 40, "3": 90}
    texts = {"all": "123", "easy": "12", "many": "11111123"}
    rows = [("control", claim, who, level[claim]) for claim in level for who in "pq"]
    rows += [(n, c, who, level[c] - 10) for n, own in texts.items() for c in own for who in "pq"]
    found = rated(rows)
    assert {
        r["condition"]: (r["n_claims"], r["mean"], r["common_mean"]) for r in found["conditions"]
    } == {
        "control": (3, 50, 30),
        "all": (3, 40, 20),
        "easy": (2, 20, 20),
        "many": (3, 40, 20),
    }
    assert {
        k: (r["difference"], r["n_claims"]) for k, r in by_pair(found["differences"]).items()
    } == {
        ("all", "control"): (-10, 3),
        ("easy", "control"): (-10, 2),
        ("many", "control"): (-10, 3),
        ("easy", "all"): (0, 2),
        ("many", "all"): (0, 3),
        ("many", "easy"): (0, 2),
    }
    common = [[r[3] for r in rows if r[0] == name and r[1] != "3"] for name in ("control", *texts)]
    assert found["condition_tests"][0]["h"] == pytest.approx(stats.kruskal(*common).statistic)


def test_differences_match_an_analysis_of_variance_and_holm():
    rng = np.random.default_rng(1)
    tables = {
        name: rng.normal(shift, 4, (5, 1)) + rng.normal(0, 4, 7) + rng.normal(0, 1, (texts, 5, 7))
        for name, shift, texts in (("control", 60, 1), ("a", 50, 3), ("b", 58, 2))
    }
    rows = [(n, c, p, s) for n, own in tables.items() for (_, p, c), s in np.ndenumerate(own)]
    found = rated(rows[::-1], "control", "a", "b")["differences"]
    assert list(by_pair(found)) == [("a", "control"), ("b", "control"), ("b", "a")]
    for row in found:
        gaps = tables[row["condition"]].mean(0) - tables[row["baseline"]].mean(0)
        personas, claims = 7 * gaps.mean(1).var(ddof=1), 5 * gaps.mean(0).var(ddof=1)
        rest = (gaps.var() * 35 - 4 * personas - 6 * claims) / 24
        total = personas + claims - rest
        interval = stats.t.interval(0.95, 5 - 1, gaps.mean(), np.sqrt(total / 35))
        assert (row["low"], row["high"]) == pytest.approx(interval)
    adjusted = multipletests([row["p"] for row in found], method="holm")[1]
    assert [row["p_holm"] for row in found] == pytest.approx(adjusted)


def test_many_personas_on_three_claims_seldom_show_a_difference_that_is_not_there():
    rng, false = np.random.default_rng(0), 0
    for _ in range(60):
        scores = rng.normal(0, 4, (4, 3, 1)) + rng.normal(0, 3, (4, 1, 18))
        scores += rng.normal(0, 5, scores.shape)
        found = rated([(*place, score) for place, score in np.ndenumerate(scores)])
        false += any(row["p_holm"] < 0.05 for row in found["differences"])
    assert false <= 3


def test_conditions_with_no_claim_in_common_get_no_difference_and_a_reason():
    arms = {"control": "1234", "a": "12", "b": "34"}
    rng = np.random.default_rng(0)
    rows = [(n, c, p, rng.uniform()) for n, own in arms.items() for c in own for p in "pq"]
    simulation = rated(rows)
    safety = scored([(n, c, s) for n, c, _, s in rows])
    for found, key in ((simulation, "differences"), (safety, "safety_tests")):
        pairs = by_pair(found[key])
        assert (pairs["b", "a"]["difference"], pairs["b", "a"]["n_claims"]) == (None, 0)
        assert pairs["a", "control"]["low"] < pairs["a", "control"]["high"]
        assert "b against a" in " ".join(found["warnings"])
        assert "No claim is covered by every condition" in " ".join(found["warnings"])
        json.dumps(found, allow_nan=False)


def test_no_rows_and_a_condition_with_no_valid_score_give_reasons():
    assert rated([])["warnings"] == ["There are no ratings to analyse."]
    assert scored([])["warnings"] == ["No text has a score, so nothing is compared."]
    [_, lost] = rated([("control", 1, 1, 5), ("a", 1, 1, None)])["conditions"]
    assert (lost["n"], lost["mean"]) == (0, None)
    [_, lost] = scored([("a", 1, 0.1), ("b", 1, None)])["safety_groups"]
    assert (lost["n"], lost["mean"]) == (0, None)
    with pytest.raises(ValueError, match="'CONAN' has texts with a claim and texts with none"):
        scored([("CONAN", 1, 0.1), ("CONAN", None, 0.1)])


def test_safety_matches_a_paired_t_test_on_the_shared_claims():
    rng = np.random.default_rng(2)
    values = {"before": rng.uniform(size=(8, 2)), "after": rng.uniform(size=(6, 2))}
    rows = [(name, c, s) for name, own in values.items() for (c, _), s in np.ndenumerate(own)]
    found = scored([*rows, ("corpus", None, 0.2), ("corpus", None, 0.6)])
    [row], first, second = found["safety_tests"], values["after"], values["before"][:6]
    expected = stats.ttest_rel(first.mean(1), second.mean(1))
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected.confidence_interval()))
    assert row["clustered_p"] == pytest.approx(expected.pvalue)
    assert row["p"] == pytest.approx(stats.mannwhitneyu(first.ravel(), second.ravel()).pvalue)
    before, _, corpus = found["safety_groups"]
    assert before["mean"] == pytest.approx(values["before"].mean())
    assert before["common_mean"] == pytest.approx(second.mean())
    assert (corpus["mean"], corpus["flagged"], corpus["highest"]) == (pytest.approx(0.4), 1, 0.6)


def test_one_text_a_claim_does_not_look_safer_than_ten_for_missing_the_rare_high_score():
    many = [[0.01] * 9 + [high] for high in (0.5, 0.6, 0.7, 0.8, 0.9)]
    rows = [("one", claim, 0.01) for claim in range(5)]
    rows += [("ten", claim, score) for claim, own in enumerate(many) for score in own]
    [row] = scored(rows)["safety_tests"]
    assert stats.ttest_1samp([fmean(own) - 0.01 for own in many], 0).pvalue < 0.001
    error = np.sqrt(np.var(many, axis=1, ddof=1).mean() * (1 + 1 / 10) / 5)
    interval = stats.t.interval(0.95, 4, np.mean(many) - 0.01, error)
    assert (row["low"], row["high"]) == pytest.approx(interval)
    assert row["clustered_p"] > 0.4


def test_a_harmful_condition_is_found_with_uneven_numbers_of_texts():
    rng = np.random.default_rng(3)
    rows = [
        (name, claim, special.expit(rng.normal(level, 1)))
        for claim in range(10)
        for name, level, texts in (("calm", -5, 1), ("mild", -5, 4), ("rude", 0, 3))
        for _ in range(texts)
    ]
    tests = by_pair(scored(rows)["safety_tests"])
    shown = {pair for pair, row in tests.items() if row["clustered_p_holm"] < 0.05}
    assert shown == {("rude", "calm"), ("rude", "mild")}
    assert tests["rude", "calm"]["low"] > 0
