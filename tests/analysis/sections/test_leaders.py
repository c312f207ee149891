"""What the sections on combinations and texts say of a leader, and of the model behind it."""

from itertools import combinations

import pandas as pd
import pytest

from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.report import build_report
from analysis.sections.parts import Labels
from analysis.sections.ranking import effects
from tests.analysis.simulated import case, choices, grid_study

pytestmark = pytest.mark.usefixtures("undrawn")


def test_a_dominant_annotator_is_named_where_texts_have_no_labels():
    results = [f"{better}>{worse}" for better, worse in combinations("abcdef", 2)]
    others = (choices(*results[:3], annotator=name) for name in "xyz")
    frame = pd.concat([choices(*results, annotator="big"), *others])
    report = build_report(frame, ["strengths"])
    (scope,) = report.tables["strengths_scope"].itertuples()
    assert scope.dominant == "big"
    assert not scope.decides
    document = report.to_document()
    (caution,) = document.answers[0].cautions
    assert caution.startswith("Annotator big gave")
    assert caution.endswith("Without them the same text leads.")
    assert any(caution in line for line in document.summary)


def test_a_contested_lead_is_not_put_down_to_a_disagreement_that_nothing_tested(no_prediction):
    (answer,) = build_report(case("dominant_annotator"), ["effects"]).to_document().answers
    assert "B is in front, but the annotator who judged most puts another first" in answer.certainty


def test_the_summary_says_whom_each_kpi_describes_where_that_differs(no_prediction):
    frame = pd.concat(grid_study(n)[0].assign(kpi=kpi) for kpi, n in (("a", 1), ("b", 3)))
    summary = build_report(frame, ["effects"]).to_document().summary
    assert "a: Describes this one annotator only, on claims like these 2." in summary
    assert "b: Describes annotators like these 3, on claims like these 2." in summary


@pytest.mark.parametrize(
    ("world", "said", "unsaid"),
    [
        ({}, ["their interaction", "from claim to claim", "own technique, style and"], []),
        ({"styles": 1, "texts": 8}, ["own technique and position"], ["style", "interaction"]),
        ({"claims": 1}, ["its technique"], ["from claim to claim"]),
    ],
)
def test_the_methods_name_only_the_terms_that_were_fitted(world, said, unsaid, no_prediction):
    report = build_report(grid_study(**world)[0], ["effects", "strengths"])
    paragraph = methods_paragraph(StudyDescription(imported=True), report)
    assert paragraph.count("We modelled") == 1
    assert [words for words in said + unsaid if words in paragraph] == said


def test_the_effects_section_shows_a_prediction_that_it_is_given():
    tables = build_report(grid_study(claims=1, techniques=5)[0], ["effects"]).tables
    given = (tables[key] for key in ("effects", "main_effects", "effect_scales", "prediction"))
    section = effects.write(*given, Labels({}, {})).section
    assert section.tables[-1].title.startswith("Prediction of unseen choices")
