import pandas as pd
import pytest

from analysis.design.planning import ONE_TASTE, Tastes, plan_study
from analysis.design.simulated_studies import recovery
from tests.analysis.simulated import grid_study

PAPER = {"texts": 130, "annotators": 5, "pairs": 170, "claims": 3, "techniques": 13, "styles": 10}


@pytest.mark.parametrize("pairs", [40, 300])
def test_expected_precision_matches_simulated_studies(pairs):
    grid = {"claims": 2, "techniques": 8, "styles": 5}
    studies = (grid_study(3, pairs, seed, **grid, tastes=Tastes()) for seed in range(12))
    found = pd.DataFrame(recovery(world, frame) for frame, world in studies).mean()
    plan = plan_study(texts=40, annotators=3, pairs=pairs, **grid)
    assert plan.effect_margin == pytest.approx(found["effect_margin"], rel=0.12)
    assert plan.text_margin == pytest.approx(found["text_margin"], rel=0.1)
    assert plan.rank_correlation == pytest.approx(found["rank_correlation"], abs=0.05)


def test_where_tastes_differ_more_annotators_beat_more_pairs_each():
    few, many = PAPER, PAPER | {"annotators": 50, "pairs": 17}
    assert plan_study(**many).effect_margin < 0.9 * plan_study(**few).effect_margin
    alike = (plan_study(**design, tastes=ONE_TASTE).effect_margin for design in (few, many))
    assert next(alike) == pytest.approx(next(alike))
    assert "that person's taste alone" in plan_study(**PAPER | {"annotators": 1}).warnings[0]


def test_hours_and_pay_count_the_extra_pairs():
    plan = plan_study(**PAPER, seconds_per_pair=36, hourly_pay=10, extra_pairs=10)
    assert (plan.pairs, plan.hours_each, plan.hours) == pytest.approx((2550, 5.2, 26))
    assert (plan.pay_each, plan.pay) == pytest.approx((52, 260))
    assert (
        "5.2 hours, and all together for 26.0 hours, for 52.00 each and 260.00" in plan.sentences[2]
    )


def test_labels_help_and_overlap_costs_precision():
    disjoint, overlap = plan_study(**PAPER), plan_study(**PAPER, judges_per_pair=5)
    assert overlap.text_margin > disjoint.text_margin
    assert plan_study(texts=130, annotators=5, pairs=170).effect_margin is None
    assert (
        "at least 129 different pairs" in plan_study(texts=130, annotators=2, pairs=20).warnings[0]
    )


@pytest.mark.parametrize(
    "wrong", [{"texts": 1}, {"pairs": 0}, {"hourly_pay": -1}, {"seconds_per_pair": float("nan")}]
)
def test_impossible_input_is_refused(wrong):
    with pytest.raises(ValueError, match=r"at least|needs some pairs"):
        plan_study(**PAPER | wrong)
