import choix
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.special import expit
from statsmodels.tools.numdiff import approx_hess

from analysis.ranking import bradley_terry
from analysis.report import build_report
from tests.analysis.reliability.test_consistency import RESULTS
from tests.analysis.simulated import choices, study


def rankings(frame):
    return build_report(frame, ["rankings"]).rankings.set_index("text")


@given(RESULTS)
def test_strengths_intervals_and_copeland_match_independent_routes(results):
    table = rankings(choices(*results))
    index = list(table.index).index
    won = [(index(r[0]), index(r[2]))[:: 1 if ">" in r else -1] for r in results]
    winners, losers = np.array(won).T
    expected = choix.opt_pairwise(len(table), won, alpha=0.5, tol=1e-10)
    assert table["strength"].to_numpy() == pytest.approx(expected, abs=1e-5)

    def loss(strengths):
        return strengths @ strengths / 2 - choix.log_likelihood_pairwise(won, strengths)

    together = np.equal.outer(*[table["component"].to_numpy()] * 2)
    centring = np.eye(len(table)) - together / together.sum(axis=0)
    covariance = centring @ np.linalg.inv(approx_hess(expected, loss)) @ centring
    margins = 1.959964 * np.sqrt(np.diag(covariance))
    assert table["low"].to_numpy() == pytest.approx(expected - margins, abs=1e-3)
    assert table["high"].to_numpy() == pytest.approx(expected + margins, abs=1e-3)
    assert list(table["copeland"]) == [
        (winners == text).sum() - (losers == text).sum() for text in range(len(table))
    ]


@pytest.mark.parametrize(("n_texts", "annotators", "studies"), [(60, 1, 20), (5, 30, 100)])
def test_intervals_cover_simulated_strengths_95_times_in_100(n_texts, annotators, studies):
    rng = np.random.default_rng(0)
    frames, truths = [], []
    for seed in range(studies):
        pairs, truth = study(n_texts, 1, 400 if annotators == 1 else 10, seed=seed, claim=seed)
        gaps = truth[pairs["left"].astype(int)] - truth[pairs["right"].astype(int)]
        who, pair = np.divmod(np.arange(annotators * len(pairs)), len(pairs))
        left_chosen = rng.random(len(pair)) < expit(gaps[pair])
        frames.append(pairs.iloc[pair].assign(annotator=who, left_chosen=left_chosen))
        truths.append(truth - truth.mean())
    # Each study is a claim, and claims are ranked apart.
    table = rankings(pd.concat(frames))
    truth = np.array(truths)[table["claim"].astype(int), table.index.astype(int)]
    covered = (table["low"] < truth) & (truth < table["high"])
    assert 0.93 < np.mean(covered) < 0.97


def test_many_judgments_of_two_texts_give_the_log_odds_interval():
    row = rankings(choices(*["a>b"] * 7000, *["a<b"] * 3000)).loc["a"]
    log_odds, margin = np.log(7 / 3), 1.96 * np.sqrt(1 / 7000 + 1 / 3000)
    assert 2 * row["low"] == pytest.approx(log_odds - margin, abs=1e-3)
    assert 2 * row["high"] == pytest.approx(log_odds + margin, abs=1e-3)


def test_a_text_unbeaten_in_many_choices_has_a_finite_strength():
    strength = rankings(choices(*["a>b"] * 20_000))["strength"]["a"]
    # At the optimum the prior's pull equals the data's.
    assert strength == pytest.approx(20_000 * expit(-2 * strength))


def test_unconnected_groups_are_ranked_alone():
    report = build_report(choices("a>b", "x>y", "y>z"), ["rankings"])
    assert report.rankings[["text", "component", "rank"]].to_numpy().tolist() == [
        ["x", 1, 1],
        ["y", 1, 2],
        ["z", 1, 3],
        ["a", 2, 1],
        ["b", 2, 2],
    ]
    assert "unconnected groups" in report.warnings[0]


def test_tied_texts_share_a_rank_in_natural_order():
    table = rankings(choices("10>1", "1<2", "1>3"))
    assert list(table["rank"].items()) == [("2", 1), ("10", 1), ("1", 3), ("3", 4)]


def test_rounding_error_breaks_no_tie():
    ranks = bradley_terry.average_ranks(np.array([0.3, -1, 0.1 + 0.2, 0.300001]))
    assert list(ranks) == [2.5, 1, 2.5, 4]


def test_the_same_id_in_two_claims_is_two_texts():
    table = rankings(pd.concat([choices("a>b", claim="10"), choices("a<b", claim="2")]))
    assert list(table["claim"].items()) == [("b", "2"), ("a", "2"), ("a", "10"), ("b", "10")]


def test_a_fit_that_does_not_converge_is_an_error(monkeypatch):
    monkeypatch.setattr(bradley_terry, "_MAX_STEPS", 1)
    with pytest.raises(bradley_terry.ConvergenceError, match="did not converge"):
        rankings(choices("a>b", "b>c"))
