"""A model's verdicts, its biases and its rank correlation, each by a second route."""

from itertools import combinations, product
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

from analysis.evaluation.calibration.biases import biases
from analysis.evaluation.calibration.measures import calibration
from analysis.evaluation.calibration.pairs import pair_table, pair_verdicts
from analysis.evaluation.calibration.rank_correlation import rank_correlation

ASKED = ["claim", "left", "right", "left_chosen"]


def ratings(rows):
    """Each row is a persona, a claim, the sides and the answer."""
    frame = pd.DataFrame(rows, columns=["persona", *ASKED])
    return frame.assign(kpi="k", left_score=np.nan, right_score=np.nan)


def both_orders(persona, claim, answers, texts=("a", "b")):
    return [(persona, claim, *texts, answers[0]), (persona, claim, *texts[::-1], answers[1])]


def test_only_the_same_text_in_both_orders_wins():
    cases = list(product([1, 0.5, 0], repeat=2))
    rows = [row for claim, case in enumerate(cases) for row in both_orders("", claim, case)]
    found = pair_verdicts(ratings([*rows, *both_orders("", 9, (1, np.nan))]), {})
    assert list(found["verdict"]) == [{(1, 0): 1, (0, 1): 0}.get(case, 0.5) for case in cases]
    assert list(found["steady"]) == [one + other == 1 for one, other in cases]


def test_a_panels_verdict_is_its_majority():
    for_a, for_b, flip = (1, 0), (0, 1), (1, 1)
    panels = [(for_a, flip, flip), (for_a, for_b, flip), (for_a, for_b, for_b)]
    rows = [
        row
        for claim, panel in enumerate(panels)
        for persona, answers in enumerate(panel)
        for row in both_orders(persona, claim, answers)
    ]
    assert list(pair_verdicts(ratings(rows), {})["verdict"]) == [1, 0.5, 0]


def test_ties_match_a_count_and_favour_neither_text():
    rng = np.random.default_rng(0)
    model, people = rng.choice([1, 0.5, 0], 60), rng.choice([1, 0.5, 0], (60, 3))

    def measured(texts):
        rows = [r for n, x in enumerate(model) for r in both_orders("", n, (x, 1 - x), texts)]
        choices = [(who, n, *texts, x) for (n, who), x in np.ndenumerate(people)]
        judgments = pd.DataFrame(choices, columns=["annotator", *ASKED]).assign(kpi="k")
        pairs = pair_table(judgments, ratings(rows), {})
        return calibration(pairs, ["k"]).tables["measures"].set_index("statistic")

    found = measured(("a", "b"))
    pd.testing.assert_frame_equal(found, measured(("b", "a")))
    with_model = [(x, y) for x, own in zip(model, people, strict=True) for y in own]
    with_each_other = [two for own in people for two in combinations(own, 2)]
    for prefix, twos in (("", with_model), ("people_", with_each_other)):
        halves = fmean(0.5 if 0.5 in two else two[0] == two[1] for two in twos)
        assert found["value"][f"{prefix}agreement"] == pytest.approx(halves)
        same = found.loc[f"{prefix}same_answer"]
        assert same["value"] == pytest.approx(fmean(x == y for x, y in twos))
        assert same["low"] < same["chance"] < same["high"]


def position_interval(rng, claims):
    """Five texts a claim. The liking for a side differs by claim, and averages none."""
    rows = []
    for claim, lean in enumerate(rng.normal(0, 1.2, claims)):
        for texts in combinations("abcde", 2):
            rows += both_orders("", claim, 1.0 * (rng.random(2) < special.expit(lean)), texts)
    verdicts = pair_verdicts(ratings(rows), {})
    nobody = verdicts[:0].assign(people_left=np.nan, people_longer=np.nan)
    return biases(verdicts, nobody, ["k"]).iloc[0]


def test_position_bias_has_an_interval_over_claims_however_few():
    rng = np.random.default_rng(0)
    found = [position_interval(rng, 4) for _ in range(60)]
    assert fmean(row["low"] < 0.5 < row["high"] for row in found) >= 0.9


def board(strengths, components=1):
    names = [f"s{n}" for n in range(len(strengths))]
    columns = {"condition": names, "strength": strengths, "component": components}
    return pd.DataFrame(columns).assign(kpi="k")


def correlation(one, other):
    return rank_correlation(one, other).iloc[0]


def test_rank_correlation_matches_a_permutation_test():
    x, y = [3, 1, 1, 0, -2, 5], [2, 2.5, 0, -1, -3, 1]
    found = correlation(board(x), board(y)[::-1])
    expected = stats.permutation_test(
        (x,),
        lambda own: np.corrcoef(stats.rankdata(own), stats.rankdata(y))[0, 1],
        permutation_type="pairings",
        alternative="greater",
    )
    assert (found["spearman"], found["p"]) == pytest.approx((expected.statistic, expected.pvalue))
    same = sum((x[i] - x[j]) * (y[i] - y[j]) > 0 for i, j in combinations(range(6), 2))
    assert (found["same_order"], found["n_twos"]) == (same, 15)


def test_rank_correlation_needs_three_conditions_that_both_link():
    assert correlation(board([3, 2, 1]), board([6, 5, 4]))["p"] == pytest.approx(1 / 6)
    found = correlation(board([4, 3, 2, 1]), board([1, -1, 1, -1], [1, 1, 2, 2]))
    assert (found["n_conditions"], np.isnan(found["spearman"])) == (2, True)
    assert np.isnan(correlation(board([1e-12, 0, 0]), board([1, 2, 3]))["spearman"])
