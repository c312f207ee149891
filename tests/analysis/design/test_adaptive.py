import tracemalloc
from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.fixed_share import fixed_pairs
from analysis.design.adaptive.proposals import propose_pairs
from analysis.design.adaptive.verdict import leader_verdict
from analysis.report import build_report
from tests.analysis.simulated import choices, grid_study

NOTHING = pd.DataFrame()


def plain(ids, judgments=NOTHING, kpis=("k",)):
    return weigh_evidence([Text("1", text) for text in ids], judgments, kpis)


def of_world(world, judgments):
    texts = [Text(*row[:4]) for row in world.texts.itertuples(index=False)]
    return weigh_evidence(texts, judgments, ["simulated"])


def both_ways(winner, loser, times):
    return [f"{winner}>{loser}", f"{loser}<{winner}"] * times


@settings(max_examples=25)
@given(st.integers(1, 9), st.integers(0, 40), st.sampled_from(["ranking", "best"]), st.randoms())
def test_a_batch_is_full_distinct_and_allowed(n, size, aim, random):
    every = list(combinations(map(str, range(n)), 2))
    avoid = [pair[:: random.choice([1, -1])] for pair in every if random.random() < 0.6]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("analysis.design.adaptive.proposals.SHORTLIST", 3)
        batch = propose_pairs(plain(range(n)), "1", size, aim=aim, avoid=avoid, pending=every[:4])
    allowed = {*map(frozenset, every)} - {*map(frozenset, avoid)}
    assert len({*map(frozenset, batch)} & allowed) == len(batch) == min(size, len(allowed))


def test_with_no_judgments_texts_and_sides_are_spread_evenly():
    batch = propose_pairs(plain(range(20)), "1", 40)
    assert set(Counter(text for pair in batch for text in pair).values()) <= {3, 4, 5}
    surplus = Counter(left for left, _ in batch)
    surplus.subtract(right for _, right in batch)
    assert max(map(abs, surplus.values())) <= 2
    assert (
        batch
        == propose_pairs(plain(range(20)), "1", 40)
        != propose_pairs(plain(range(20)), "1", 40, seed=1)
    )


def test_the_first_pair_removes_the_most_variance_by_brute_force(monkeypatch):
    frame, world = grid_study(1, 25, claims=1)
    evidence = of_world(world, frame)
    fit, ids = evidence.fits["simulated"], list(evidence.layout.texts["text"])
    covariance = fit.covariance("1", np.arange(12))
    spread = fit.strengths.var() + fit.variances.mean() + 2 * fit.variances
    weights = np.exp(-((fit.strengths - fit.strengths.mean()) ** 2) / spread) / spread**0.5
    centring = np.eye(12) - weights / weights.sum()

    def variance_left(pair):
        gap = np.subtract(*np.eye(12)[[ids.index(text) for text in pair]])
        slope = (1 + np.pi / 8 * gap @ covariance @ gap) ** -0.5
        information = slope / (2 + 2 * np.cosh(slope * gap @ fit.strengths))
        after = np.linalg.inv(np.linalg.inv(covariance) + information * np.outer(gap, gap))
        return weights @ np.diag(centring @ after @ centring.T)

    monkeypatch.setattr("analysis.design.adaptive.proposals._FLOOR", 0)
    assert set(propose_pairs(evidence, "1", 1)[0]) == set(
        min(combinations(ids, 2), key=variance_left)
    )


def test_pairs_that_are_out_count_as_answered():
    pending = list(combinations("abc", 2)) * 10
    assert {*propose_pairs(plain("abcde"), "1", 1, pending=pending)[0]} & {"d", "e"}
    assert {*propose_pairs(plain("abcde"), "1", 1, pending=[("d", "e")] * 30)[0]} != {"d", "e"}


def test_several_kpis_each_get_their_leaders_compared():
    def two_ahead(first, second, kpi):
        rest = [text for text in "abcdef" if text not in (first, second)]
        wins = [r for top in (first, second) for text in rest for r in both_ways(top, text, 6)]
        return choices(*wins, kpi=kpi)

    frame = pd.concat([two_ahead("a", "b", "k"), two_ahead("e", "f", "m")])
    batch = propose_pairs(plain("abcdef", frame, ["k", "m"]), "1", 2, aim="best", top=1)
    assert {*map(frozenset, batch)} == {frozenset("ab"), frozenset("ef")}


def test_aiming_at_the_best_finds_it_more_surely_than_balanced_pairs():
    gains = []
    for seed in range(6):
        fixed, world = grid_study(1, 60, seed, claims=1, techniques=8, styles=5)
        rng, ids, frame = np.random.default_rng(seed), pd.Index(world.texts["text"]), fixed
        for _ in range(4):
            pairs = np.array(propose_pairs(of_world(world, frame), "1", 30, aim="best"))
            frame = pd.concat([frame, world.judge(*map(ids.get_indexer, pairs.T), rng)])
        truth = world.texts.set_index("text")["strength"]
        assert truth[frame["left"][60:]].mean() > truth.mean()
        odds = [
            leader_verdict(of_world(world, judged), "1", "simulated").p_near_best
            for judged in (frame, pd.concat([fixed, world.study(1, 120, rng)]))
        ]
        gains.append(odds[0] - odds[1])
    assert np.mean(gains) > 0.1


def test_five_thousand_texts_need_no_matrix_of_all_pairs():
    frame, world = grid_study(1, 1000, claims=1, texts=5000, techniques=3, styles=2)
    evidence = of_world(world, frame)
    tracemalloc.start()
    batch = propose_pairs(evidence, "1", 60, aim="best")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len({*map(frozenset, batch)}) == 60
    assert peak < 5000**2 * 8 / 2


def test_a_withdrawn_text_informs_the_fit_and_is_never_proposed_or_named():
    frame = choices(*both_ways("x", "a", 20), *both_ways("a", "b", 20), *both_ways("a", "c", 20))
    evidence = plain("abc", frame)
    assert "x" not in np.ravel(propose_pairs(evidence, "1", 9, pending=[("x", "a")]))
    assert leader_verdict(evidence, "1", "k").leader == "a"


@pytest.mark.parametrize(
    ("ids", "results", "settled", "start"),
    [
        ("ab", [], False, "No leader yet: nothing has been judged"),
        ("a", ["a>b"], False, "No leader yet: fewer than two"),
        ("ab", ["a>b"], False, "Not settled: text a is best with probability"),
        ("ab", both_ways("a", "b", 15), True, "Settled: text a is best with probability over 99%"),
        ("ab", ["a>b", "a<b", "b>a", "b<a"] * 200, True, "Settled as best or nearly"),
        (
            "abcd",
            both_ways("a", "b", 15) + both_ways("c", "d", 15),
            False,
            "No leader yet: no chain",
        ),
        ("abz", both_ways("a", "b", 15), False, "No leader yet: no chain"),
    ],
)
def test_the_verdict_claims_no_more_than_the_judgments_show(ids, results, settled, start):
    verdict = leader_verdict(plain(ids, choices(*results)), "1", "k")
    assert verdict.settled is settled
    assert verdict.sentence.startswith(start)


def test_the_verdict_agrees_with_the_report_and_ignores_excluded_rows():
    frame, world = grid_study()
    noise = frame.assign(annotator="bot", left_chosen=True, excluded=True)
    verdict = leader_verdict(of_world(world, pd.concat([frame, noise])), "2", "simulated")
    first = build_report(frame, ["strengths"]).strengths.query("claim == '2'").iloc[0]
    assert verdict.leader == first["text"]
    assert verdict.p_best == pytest.approx(first["p_best"], abs=0.04)


def test_the_fixed_share_rounds_up_and_bad_input_is_named():
    assert [fixed_pairs(1), fixed_pairs(170), fixed_pairs(30, 0.1), fixed_pairs(7, 1)] == [
        1,
        43,
        3,
        7,
    ]
    for call, message in (
        (lambda: fixed_pairs(10, 0), "above 0"),
        (lambda: plain("aa"), "listed twice"),
        (lambda: plain(""), "no texts"),
        (lambda: propose_pairs(plain("ab"), "9", 1), "claim '9' has no texts"),
        (lambda: propose_pairs(plain("ab"), "1", 1, aim="worst"), "use ranking or best"),
        (lambda: leader_verdict(plain("ab"), "1", "m"), "no KPI 'm'"),
    ):
        with pytest.raises(ValueError, match=message):
            call()
