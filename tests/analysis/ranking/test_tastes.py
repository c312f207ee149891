"""Findings where people and claims differ, and whom they describe."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from analysis.design.adaptive.evidence import Text, weigh_evidence
from analysis.design.adaptive.verdict import leader_verdict
from analysis.design.planning import Spreads, Tastes
from analysis.design.simulated_studies import recovery
from analysis.document import Caution
from analysis.judgments import prepare
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.tables import fit_each_kpi
from analysis.ranking.effects.variation.favourites import Favourites
from analysis.recommendations import recommend
from analysis.report import build_report
from tests.analysis.simulated import case, choices, grid_study

pytestmark = pytest.mark.usefixtures("no_prediction", "undrawn")


def report_of(name, sections):
    return build_report(case(name), sections)


def named(studies):
    return np.mean([recovery(world, frame)["leader_above_chance"] for frame, world in studies])


def test_tastes_alone_name_no_leader_as_they_would_if_all_were_one_person():
    null = {"spreads": Spreads(0, 0, 0, 0.2), "tastes": Tastes(0.7, 0.5, 0.3, 0.3, 0, 0)}
    studies = [grid_study(5, 80, seed, **null) for seed in range(20)]
    assert named(studies) <= 0.1
    assert named((frame.assign(annotator="1"), world) for frame, world in studies) >= 0.3


def test_a_technique_that_suits_one_claim_is_not_taken_for_a_general_effect():
    null = {"spreads": Spreads(0, 0, 0, 0.1), "tastes": Tastes(0, 0, 0, 0, 1, 0), "claims": 4}
    assert named(grid_study(1, 200, seed, **null, styles=6) for seed in range(10)) <= 0.2


@pytest.mark.parametrize(("annotators", "pairs"), [(12, 100), (400, 8)])
def test_each_kind_of_difference_is_measured(annotators, pairs):
    tastes = Tastes(technique=0.7, style=0, side=0.5, text=0, claim_technique=0, claim_style=0)
    frame = grid_study(annotators, pairs, tastes=tastes, techniques=6, styles=4)[0]
    scales = fit_each_kpi(prepare(frame)[0])["simulated"].scales
    assert scales["annotator_technique"] == pytest.approx(0.7, abs=0.15)
    assert scales["annotator_side"] == pytest.approx(0.5, abs=0.15)
    assert scales["annotator_style"] < 0.3
    # Few meet a text twice in a crowd, so this scale can stay near its prior's 0.3.
    assert scales["annotator_text"] < 0.35


def test_weights_for_favourite_texts_equal_a_term_for_each_where_all_pairs_were_judged():
    left, right = np.tile(np.array(list(combinations(range(5), 2))).T, 3)
    pairs = Comparisons(np.arange(5), left, right, np.ones(30))
    weights, gaps = np.full(30, 0.2), pairs.incidence().toarray()
    exact = gaps.T @ np.linalg.inv(np.diag(1 / weights) + 0.8**2 * gaps @ gaps.T) @ gaps
    # The weights take a single choice's own liking as part of its noise.
    worth = 1 / (1 / Favourites(pairs).worth(weights, 0.8) + 0.8**2 * 2 * weights)
    assert pairs.laplacian(worth * weights).toarray() == pytest.approx(exact)
    once = Comparisons(np.arange(4), np.array([0, 2]), np.array([1, 3]), np.ones(2))
    assert list(Favourites(once).worth(weights[:2], 0.8)) == [1, 1]


def test_a_dominant_annotator_makes_no_clear_winner_and_the_summary_says_why():
    report = report_of("dominant_annotator", ["effects", "strengths"])
    document = report.to_document()
    why = "Annotator 1 gave 70% of the judgments and puts A first. The others put B first."
    assert f"k: there is no clear winner. {why}" in document.summary
    assert (document.answers[0].finding, document.answers[0].cautions) == (
        "No clear winner.",
        (why,),
    )
    assert report.effects.set_index("technique")["p_best"]["A"] < 0.2
    assert recommend(report) == {}


def test_a_dominant_annotator_who_agrees_with_the_others_costs_no_verdict():
    frame = grid_study(10, 30, claims=4, styles=1, texts=8, spreads=Spreads(2, 0, 0, 0.1))[0]
    report = build_report(frame.replace({"annotator": dict.fromkeys("23456", "1")}), ["effects"])
    (answer,) = report.to_document().answers
    assert answer.certainty.startswith("Clear")
    assert answer.cautions[0].endswith(
        "60% of the judgments. The others put the same combination first."
    )
    assert list(recommend(report)) == ["simulated"]


def one_sided(favourite, times, annotator):
    others = [text for text in "abcd" if text != favourite]
    results = [r for other in others for r in (f"{favourite}>{other}", f"{other}<{favourite}")]
    return choices(*results * times, annotator=annotator)


def test_one_annotators_favourite_text_does_not_beat_that_of_nine_others():
    frame = pd.concat([one_sided("a", 40, "big"), *(one_sided("b", 1, n) for n in "123456789")])
    assert build_report(frame, ["strengths"]).strengths["text"][0] == "b"
    assert build_report(frame, ["rankings"]).rankings["text"][0] == "a"


def test_one_person_settles_a_leader_only_in_a_study_of_one():
    texts = [Text("1", text) for text in "abcd"]
    alone = weigh_evidence(texts, one_sided("a", 20, "first"), ["k"])
    assert leader_verdict(alone, "1", "k").sentence.endswith("describes one annotator only.")
    assert not leader_verdict(alone, "1", "k", annotators=5).settled
    five = weigh_evidence(texts, pd.concat(one_sided("a", 4, n) for n in "12345"), ["k"])
    assert leader_verdict(five, "1", "k", annotators=5).settled
    split = pd.concat(one_sided(text, 20, n) for n, text in zip("12345", "aaabb", strict=True))
    assert not leader_verdict(weigh_evidence(texts, split, ["k"]), "1", "k").settled


@pytest.mark.parametrize(
    ("annotators", "claims", "whom"),
    [
        (1, 1, "this one annotator only, on this claim."),
        (4, 3, "annotators like these 4, on claims like these 3."),
    ],
)
def test_a_finding_says_whom_it_describes(annotators, claims, whom):
    document = build_report(grid_study(annotators, claims=claims)[0], ["effects"]).to_document()
    assert document.answers[0].certainty.endswith(f"Describes {whom}")
    assert f"Describes {whom}" in document.summary


def test_unlabelled_texts_link_no_techniques():
    reports = [report_of(name, ["effects"]) for name in ("blank_link_with", "blank_link_without")]
    for report in reports:
        assert dict(report.effects[["technique", "component"]].values) == {
            "A": 1,
            "B": 1,
            "C": 2,
            "D": 2,
        }
        assert report.warnings[1] == reports[0].warnings[1]
        assert "never compared" in report.warnings[1]
        assert recommend(report) == {}


def test_unlinked_texts_that_shrink_a_gap_come_with_a_warning_that_says_so():
    alone, beside = (
        report_of(f"contrast_{name}", ["strengths"]) for name in ("alone", "with_unrelated")
    )
    leads = (report.strengths.set_index("text")["strength"]["x"] for report in (alone, beside))
    assert next(leads) > next(leads)
    assert "draw the strengths of the others towards 0" in beside.warnings[0]
    assert "ranked alone" not in " ".join(beside.warnings)


def test_the_caution_beside_unlinked_strengths_is_the_one_that_is_true_of_them():
    warnings = report_of("contrast_with_unrelated", ["strengths", "rankings"]).warnings
    (caution,) = (line for line in warnings if isinstance(line, Caution))
    assert "towards 0" in caution
    assert all("plain rankings" in line for line in warnings if "ranked alone" in line)


@pytest.mark.parametrize(("lift", "flagged"), [(0, 0), (4, 1)])
def test_a_lone_strong_combination_that_the_model_shrinks_is_pointed_out(lift, flagged):
    world = grid_study(claims=3, techniques=8, styles=6)[1]
    lone = (world.texts[["technique", "style"]] == "2").all(axis=1)
    world.texts.loc[lone, "strength"] += lift
    warnings = build_report(world.study(4, 100, np.random.default_rng(0)), ["effects"]).warnings
    cautions = [line for line in warnings if isinstance(line, Caution) and "exception" in line]
    assert [line.endswith("technique 2, style 2.") for line in cautions] == [True] * flagged
