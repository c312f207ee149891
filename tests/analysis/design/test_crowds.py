import re
from collections import Counter, defaultdict
from itertools import chain, combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.design.crowds.hands import Meeting, deal_crowd
from analysis.design.crowds.precision import Variation, share_margin, system_margins
from analysis.design.crowds.seating import seat, seat_evenly, workloads
from analysis.design.crowds.simulated import dealt_systems, simulated_votes
from analysis.design.designs import DesignError
from analysis.design.planning import plan_study
from analysis.judgments import prepare
from analysis.ranking.systems.leaderboard import leaderboard

LINEUPS = st.lists(st.sets(st.integers(0, 4), min_size=2), min_size=1, max_size=14)


def meetings_of(lineups):
    return [
        Meeting(claim, *both)
        for claim, systems in enumerate(lineups)
        for both in combinations(sorted(systems), 2)
    ]


def gap(values):
    return max(values) - min(values)


def check(pairs, annotators, judges, claims_each, seed):
    cards = deal_crowd(pairs, annotators, judges, claims_each, seed)
    assert Counter(card.pair for card in cards) == dict.fromkeys(range(len(pairs)), judges)
    assert len({card[:2] for card in cards}) == len(cards)
    work = Counter(card.annotator for card in cards)
    assert set(work) == set(range(annotators))
    assert gap(work.values()) <= max(1, max(work.values()) / 4 if claims_each else 0)
    claims, lean = defaultdict(set), Counter()
    for annotator, index, first_on_left in cards:
        pair = pairs[index]
        claims[annotator].add(pair.claim)
        for key in (index, (pair.first, pair.second), (annotator, pair.first, pair.second)):
            lean[key] += 1 if first_on_left else -1
    assert max(map(abs, lean.values())) <= 1
    assert max(map(len, claims.values())) <= (claims_each or len(pairs))


def offers_in(error, sizes):
    units = {"annotators? a pair": "judges", "claims? for each annotator": "claims_each"}
    for offer in str(error).split("would work: ")[1].removesuffix(".").split("; or "):
        number, unit = offer.split(" ", 1)
        name = next((name for words, name in units.items() if re.match(words, unit)), "annotators")
        yield sizes | {name: int(number)}


@given(LINEUPS, st.integers(1, 17), st.integers(1, 4), st.none() | st.integers(1, 15), st.text())
@settings(max_examples=120)
def test_a_design_is_balanced_or_its_refusal_leads_to_one(lineups, annotators, judges, each, seed):
    def follow(sizes, refusals_left):
        try:
            check(meetings_of(lineups), **sizes, seed=seed)
        except DesignError as error:
            # Only a fault in the numbers of people can hide another, in the number of claims.
            assert refusals_left
            of_people = "people" in str(error) or "get none" in str(error)
            for offer in offers_in(error, sizes):
                follow(offer, int(of_people and bool(each)))

    follow({"annotators": annotators, "judges": judges, "claims_each": each}, 1)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=20), st.integers(1, 40), st.integers(1, 5))
def test_with_no_limit_on_claims_work_is_always_equal(pairs, annotators, judges):
    judges = min(judges, annotators)
    assert gap(workloads(seat(pairs, annotators, judges, len(pairs)), annotators)) <= 1


@given(st.integers(1, 30), st.integers(1, 30), st.integers(1, 30), st.text())
def test_a_pilots_claims_are_covered_alike(claims, annotators, each, seed):
    each = max(min(each, claims), -(-claims // annotators))
    seating = seat_evenly(claims, annotators, each, seed)
    assert gap(list(map(len, seating))) <= 1
    assert Counter(chain(*seating)) == dict.fromkeys(range(annotators), each)


@pytest.mark.parametrize(
    "design", [(4, 100, 60, 3, 7), (3, 10, 6, 3), (5, 37, 23, 2), (2, 8, 12, 3)]
)
def test_annotators_have_different_claims_and_see_the_systems_evenly(design):
    dealt = dealt_systems(*design)
    own = [dealt[dealt[:, 0] == annotator] for annotator in range(design[2])]
    assert len({frozenset(rows[:, 1]) for rows in own}) == len(own)
    for rows in own:
        met = Counter(map(frozenset, rows[:, 2:].tolist()))
        assert gap([met[frozenset(both)] for both in combinations(range(design[0]), 2)]) <= 2
        left, right = (np.bincount(rows[:, side], minlength=design[0]) for side in (2, 3))
        assert abs(left - right).max() <= 2


def test_a_limit_on_claims_allows_for_a_missing_text_but_not_for_work_far_from_equal():
    pairs = meetings_of([range(3)] + [range(4)] * 99)
    work = Counter(card.annotator for card in deal_crowd(pairs, 60, 3, 5, ""))
    assert Counter(work.values()) == {27: 3, 30: 57}
    with pytest.raises(DesignError, match="would work: 5 claims for each annotator"):
        deal_crowd(pairs, 60, 3, 4, "")
    with pytest.raises(DesignError, match="far from equal: 1 pair for one annotator and 10"):
        deal_crowd(meetings_of([range(2), range(5)]), 2, 1, 1, "")


def test_the_seed_decides_the_deal():
    pairs = meetings_of([range(3)] * 6)
    first, again, other = (deal_crowd(pairs, 4, 2, None, seed) for seed in "112")
    assert first == again != other


@pytest.mark.parametrize("variation", [Variation(), Variation(1.6, 0.7, 0), Variation(0.4, 0, 0)])
def test_the_forecast_matches_the_leaderboards_of_simulated_crowds(variation):
    dealt, rng = dealt_systems(4, 40, 24, 3), np.random.default_rng(0)
    found = []
    for _ in range(12):
        tables = leaderboard(prepare(simulated_votes(dealt, np.zeros(4), rng, variation))[0]).tables
        both = tables["leaderboard"], tables["head_to_head"]
        found.append([(table["high"] - table["low"]).mean() / 2 for table in both])
    plan = system_margins(
        systems=4, claims=40, votes=len(dealt), annotators=24, readers=3, variation=variation
    )
    assert (plan.strength, plan.head_to_head) == pytest.approx(np.mean(found, axis=0), rel=0.12)


def test_the_margin_of_a_share_matches_its_spread_over_simulated_studies():
    dealt, rng = dealt_systems(2, 60, 30, 4), np.random.default_rng(0)
    variation = Variation(taste=0)
    shares = []
    for _ in range(300):
        votes = simulated_votes(dealt, np.zeros(2), rng, variation)
        shares.append((votes["left_chosen"] == (dealt[:, 2] == 0)).mean())
    assert share_margin(60, 4, variation) == pytest.approx(1.96 * np.std(shares), rel=0.12)


def test_few_claims_each_cut_the_hours_and_the_comparisons():
    design = {"texts": 12, "annotators": 40, "pairs": 6, "claims": 20, "seconds_per_pair": 60}
    plan = plan_study(**design, claims_each=2)
    assert (plan.pairs, plan.comparisons_per_text, plan.hours_each) == (480, 4, 0.2)
    assert plan_study(**design, claims_each=25) == plan_study(**design)
