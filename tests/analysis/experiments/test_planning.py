import math
from dataclasses import replace

import numpy as np
import pytest

from analysis.experiments.planning import (
    Assumptions,
    people_needed,
    power,
    smallest_effect,
    usual_effect,
)
from analysis.experiments.simulated import World
from benchmarks.planner_power import checked

PLAIN = Assumptions(sd=1, asks_before=False, dropout=0)


@pytest.mark.parametrize(("effect", "an_arm"), [(0.2, 394), (0.5, 64), (0.8, 26)])
def test_two_plain_arms_need_the_textbook_numbers(effect, an_arm):
    assert people_needed(effect, PLAIN) == 2 * an_arm


@pytest.mark.parametrize("arms", [1, 4])
def test_power_matches_statsmodels_at_holms_strictest_level(arms):
    from statsmodels.stats.power import TTestIndPower

    df = 40 * (arms + 1) - (arms + 1)
    theirs = TTestIndPower().power(0.5, 40, 0.025 / arms, df=df, alternative="larger")
    assert power(0.5, 40 * (arms + 1), replace(PLAIN, arms=arms)) == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("change", "factor"),
    [
        ({"asks_before": True, "before_correlation": 0.6}, 0.64),
        ({"claims": 4, "claims_each": 4, "claim_correlation": 0.2}, 0.4),
        ({"dropout": 0.2}, 1.25),
        ({"sd": 2}, 4),
    ],
)
def test_each_assumption_scales_a_large_study_by_its_design_effect(change, factor):
    ratio = people_needed(0.05, replace(PLAIN, **change)) / people_needed(0.05, PLAIN)
    assert ratio == pytest.approx(factor, rel=0.002)


def test_the_three_answers_agree_with_each_other():
    rng = np.random.default_rng(0)
    for _ in range(40):
        claims, arms = rng.integers(1, 30), rng.integers(1, 9)
        assumed = Assumptions(arms=arms, claims=claims, claims_each=rng.integers(1, claims + 1))
        effect, wanted = rng.uniform(0.5, 12), rng.uniform(0.5, 0.99)
        people = people_needed(effect, assumed, wanted)
        assert people % (arms + 1) == 0
        assert power(-effect, people, assumed) >= wanted > power(effect, people - arms - 1, assumed)
        smallest = smallest_effect(people, assumed, wanted)
        assert smallest <= effect
        assert power(smallest, people, assumed) == pytest.approx(wanted)


def test_the_power_comes_true_in_the_reports_own_analysis():
    world = World((("works", -6.0), ("idle", 0.0)), claims_each=2, drift_sd=5, dropping=(0.2, 0.2))
    # 2.5 standard errors of 100 experiments. The benchmark holds it to 5 points.
    assert checked(world, 100)["power"] == pytest.approx(0.8, abs=0.1)


def test_defaults_follow_the_scale():
    five = Assumptions.for_scale(1, 5, sd=None, arms=2)
    assert (five.sd, five.before_correlation, five.arms, usual_effect(1, 5)) == (1.2, 0.6, 2, 0.2)
    assert Assumptions.for_scale(0, 100) == Assumptions()
    assert "1.2 points" in " ".join(five.in_words())


def test_what_cannot_be_planned_is_said():
    assert (power(50, 6), smallest_effect(6)) == (0, math.inf)
    with pytest.raises(ValueError, match="Plan for a larger one"):
        people_needed(0)
    with pytest.raises(ValueError, match="from 1 to 2 claims"):
        Assumptions(claims=2, claims_each=3)
    with pytest.raises(ValueError, match="dropout"):
        Assumptions(dropout=10)
    with pytest.raises(ValueError, match="50%"):
        smallest_effect(100, wanted=80)
