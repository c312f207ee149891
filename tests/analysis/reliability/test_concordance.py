from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

from analysis.report import build_report
from tests.analysis.simulated import choices, study


def concordance(frame, permutations=200):
    return build_report(frame, ["concordance"], concordance_permutations=permutations)


def ranking(order, annotator):
    """Every pair judged by `order`, best first, with the winner on alternate sides."""
    pairs = enumerate(combinations(order, 2))
    return choices(
        *(f"{a}>{b}" if i % 2 else f"{b}<{a}" for i, (a, b) in pairs), annotator=annotator
    )


def logistic_strengths(rows):
    coding = pd.get_dummies(rows["left"], dtype=float).sub(
        pd.get_dummies(rows["right"], dtype=float), fill_value=0
    )
    model = LogisticRegression(C=1, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    return pd.Series(model.fit(coding, rows["left_chosen"]).coef_[0], coding.columns).round(8)


def test_w_matches_logistic_regression_and_friedmans_statistic():
    frame = study(30, 4, 100, seed=1)[0].sample(frac=0.4, random_state=0)
    strengths = pd.DataFrame({a: logistic_strengths(r) for a, r in frame.groupby("annotator")})
    common = strengths.dropna()
    assert len(common) < len(strengths)
    # scipy corrects for ties, and W as defined here does not.
    ties = common.rank().apply(stats.tiecorrect).mean()
    friedman = stats.friedmanchisquare(*common.to_numpy()).statistic * ties
    row = concordance(frame).concordance.iloc[0]
    assert row["n_texts"] == len(common)
    assert row["w"] == pytest.approx(friedman / (4 * (len(common) - 1)))
    assert row["chance_w"] == pytest.approx(ties / 4)


@pytest.mark.parametrize(("second", "w"), [("abcd", 1), ("dcba", 0), ("abdc", 0.9)])
def test_two_annotators_w_and_p_follow_spearmans_rho(second, w):
    frame = pd.concat([ranking("abcd", "1"), ranking(second, "2")])
    every_w = [(1 + stats.spearmanr(range(4), p).statistic) / 2 for p in permutations(range(4))]
    row = concordance(frame, 20_000).concordance.iloc[0]
    assert row["w"] == pytest.approx(w)
    assert row["p"] == pytest.approx(np.mean(np.array(every_w) >= w - 1e-9), abs=0.01)


def test_true_ties_share_a_rank_and_lower_both_w_and_chance():
    # Ranks 4, 2, 2, 2 for both, with no tie correction.
    frame = pd.concat(choices("a>b", "c<a", "a>d", annotator=name) for name in "12")
    row = concordance(frame).concordance.iloc[0]
    assert (row["w"], row["chance_w"]) == pytest.approx((0.6, 0.3))


def test_one_annotator_gives_null_and_the_reason():
    result = concordance(ranking("abcd", "1")).to_dict()
    assert [result["concordance"][0][key] for key in ("w", "chance_w", "p")] == [None] * 3
    assert "at least two annotators" in result["warnings"][0]
    assert "split_half" not in result


def test_agreement_faked_by_a_shared_side_habit_is_flagged():
    report = concordance(pd.concat(choices("a>b", "b>c", "a>c", annotator=n) for n in "123"))
    assert report.concordance["w"].item() == 1
    assert "chose the same side every time" in report.warnings[0]


@pytest.mark.parametrize(("sd", "low", "high"), [(1.5, 0.6, 0.95), (0, -0.25, 0.25)])
def test_a_crowd_gets_split_half_reliability_instead(sd, low, high):
    report = concordance(study(80, 60, 15, sd=sd)[0])
    assert report.concordance["w"].isna().all()
    assert any("See split-half reliability instead" in w for w in report.warnings)
    row = report.split_half.iloc[0]
    assert low < row["rho"] < high
    assert row["reliability"] == pytest.approx(max(0, 2 * row["rho"] / (1 + row["rho"])))


def test_a_large_minority_of_common_texts_gets_both_w_and_split_halves():
    frame = pd.concat([ranking("abcdefghijklmnop", "1"), ranking("bacdefghijqrstuv", "2")])
    report = concordance(frame)
    rho = stats.spearmanr(range(10), [1, 0, *range(2, 10)]).statistic
    assert report.concordance["w"].item() == pytest.approx((1 + rho) / 2)
    assert report.split_half["rho"].item() == pytest.approx(rho)
    assert "Fewer than half" in report.warnings[0]


def test_annotators_with_no_text_in_common_get_nulls_and_reasons():
    result = concordance(pd.concat([ranking("abc", "1"), ranking("xyz", "2")])).to_dict()
    assert result["concordance"][0]["w"] is None
    assert result["split_half"][0]["rho"] is result["split_half"][0]["reliability"] is None
    assert "Split-half reliability is not given" in result["warnings"][1]


def test_split_halves_on_three_texts_are_flagged_and_kept_out_of_the_summary():
    report = concordance(pd.concat([ranking("abcde", "1"), ranking("abcxy", "2")]))
    assert report.split_half["rho"].item() == pytest.approx(1)
    assert "luck alone" in report.warnings[1]
    assert "share too few" in report.to_document({}, {}).summary[1]


def test_split_halves_match_separate_logistic_regressions():
    frame = study(20, 2, 60, seed=2)[0]
    halves = pd.DataFrame({a: logistic_strengths(rows) for a, rows in frame.groupby("annotator")})
    report = build_report(frame, ["split_half"])
    assert report.split_half["rho"].item() == pytest.approx(halves.corr("spearman").iloc[0, 1])
