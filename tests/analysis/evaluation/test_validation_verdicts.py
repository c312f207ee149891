"""What a validation concludes, and of whom."""

import numpy as np
import pandas as pd
import pytest

from analysis.report import build_report
from analysis.sections.parts import Labels
from analysis.sections.registry import section_specs
from tests.analysis.simulated import case, high_pairs, low_pairs

pytestmark = pytest.mark.usefixtures("undrawn")


def judged(table, annotators=1, claims=1):
    places = np.ndindex(annotators, claims)
    return pd.concat(high_pairs(table, annotator=str(a), claim=str(c)) for a, c in places)


def written(frame):
    report = build_report(frame, ["validation"])
    return section_specs()["validation"].write(report, Labels({"k": "Reach"}, {}))


def test_two_pairs_each_way_give_no_verdict_however_many_judge_them():
    frame = case("one_claim_validation")
    row = build_report(frame).validation.iloc[0]
    assert row["p"] < 0.05 < row["pair_p"]
    assert row["pair_low"] < 0.5 < row["pair_high"]
    found = written(frame)
    assert "cannot tell that from the 50% of chance: it takes 6 pairs, not 4" in found.findings[0]
    assert found.answers["k"].finding.startswith("No clear result")
    assert found.advice[0].startswith("Claim no gain for Reach")


@pytest.mark.parametrize(
    ("each_side", "annotators", "claims", "scope"),
    [
        (3, 1, 1, "It describes this claim and this annotator only."),
        (2, 20, 2, "It holds across annotators, for the texts of these 2 claims only."),
        (2, 2, 6, "It holds across claims, for these 2 annotators only."),
    ],
)
def test_unanimous_choices_pass_and_say_of_what(each_side, annotators, claims, scope):
    found = written(judged([[each_side, 0], [0, each_side]], annotators, claims))
    answer = found.answers["k"]
    assert "chosen in 100% of" in answer.finding
    assert answer.certainty == f"That is above the 50% of chance. {scope}"
    assert len(f"{answer.finding} {answer.certainty}".split()) <= 55
    assert not answer.cautions
    assert any("beyond the claims" in step for step in found.advice) == (claims < 6)


def test_agreeing_judgments_pairs_annotators_and_claims_never_take_a_verdict_away():
    """Each KPI is the one before it with more wins, so p must fall all along the row."""
    rng = np.random.default_rng(0)
    frame, steps = high_pairs([[5, 1], [0, 5]]), []
    for step in range(25):
        steps.append(frame.assign(kpi=str(step)))
        more = high_pairs([[rng.integers(1, 8), 0], [0, 0]], claim=str(rng.integers(8)))
        frame = pd.concat([frame, more.assign(annotator=str(rng.integers(8)))])
    rows = build_report(pd.concat(steps), ["validation"]).validation
    assert set(rows["verdict"]) == {"above"}
    for column in ("pair_p", "claim_p", "annotator_p"):
        assert (np.diff(rows[column]) <= 1e-12).all()
    assert rows["claim_p"].iloc[-1] < 0.05 < rows["claim_p"].iloc[0]


def test_pairs_that_differ_give_few_false_verdicts_on_one_claim():
    """Each KPI is one simulated study of 12 pairs and 20 annotators, with no gain."""
    rng = np.random.default_rng(0)
    kpi, pair, annotator = np.indices((100, 12, 20)).reshape(3, -1)
    frame = pd.DataFrame({"kpi": kpi, "annotator": annotator, "left": pair, "right": pair + 12})
    chose_left = rng.logistic(size=len(kpi)) < rng.normal(0, 1.2, (100, 12))[kpi, pair]
    frame = frame.assign(claim="1", pair_type="low", left_chosen=chose_left)
    rows = build_report(frame, ["validation"]).validation_low_pairs
    assert (rows["verdict"] != "undecided").mean() <= 0.08
    assert (rows["p"] < 0.05).mean() > 0.25


def test_low_pairs_that_many_judge_on_the_same_sides_show_no_side_bias():
    lefts = [True] * 5 + [False] * 3
    frame = pd.concat(low_pairs(lefts, annotator=str(name)) for name in range(30))
    assert "show no clear bias" in written(frame).findings[-1]


def test_a_verdict_that_one_busy_annotator_decides_says_so():
    others = [high_pairs([[0, 1], [1, 0]], annotator=name) for name in "bcd"]
    found = written(pd.concat([high_pairs([[20, 0], [0, 20]]), *others]))
    assert found.answers["k"].cautions == ("3 of 4 annotators mostly chose the other way.",)
    assert found.trust == "1 of 4 annotators mostly chose the texts expected to win."


def test_a_verdict_that_a_habit_of_side_could_give_says_so():
    (caution,) = written(high_pairs([[9, 0], [0, 0]])).answers["k"].cautions
    assert "habit of side" in caution


@pytest.mark.parametrize(
    ("annotators", "claims", "start", "limit"),
    [
        (
            2,
            2,
            "For these 2 claims and these 2 annotators, the",
            "beyond the claims and the annotators",
        ),
        (8, 2, "For these 2 claims, the", "beyond the claims that"),
        (2, 8, "For these 2 annotators, the", "beyond the annotators who"),
        (8, 8, "The texts expected to win did win", None),
    ],
)
def test_a_headline_and_its_advice_go_no_further_than_the_tests(annotators, claims, start, limit):
    found = written(judged([[2, 0], [0, 2]], annotators, claims))
    assert found.answers["k"].finding.startswith(start)
    assert [limit in step for step in found.advice[1:]] == [True] * bool(limit)


def test_a_loss_is_not_met_with_advice_to_narrow_the_interval():
    (advice,) = written(judged([[0, 2], [2, 0]], 8, 8)).advice
    assert "preferred the other texts" in advice
    assert "narrow" not in advice


def test_one_claim_is_not_said_to_lack_the_interval_that_it_has():
    report = build_report(case("one_claim_validation"))
    assert report.validation["pair_low"].notna().all()
    assert any(line.startswith("A claim-clustered interval") for line in report.warnings)
