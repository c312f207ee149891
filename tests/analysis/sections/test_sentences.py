"""The reliability sections' line for the first screen, and what the methods paragraph says."""

import pandas as pd
import pytest

from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.report import build_report
from analysis.sections.reliability.trust import beyond_chance
from tests.analysis.simulated import choices, high_pairs, study

RELIABILITY = ["agreement", "concordance", "split_half", "position", "consistency"]
OVERLAP = pd.concat([study(12, 1, 30, sd=9)[0].assign(annotator=name) for name in "ab"])


@pytest.mark.parametrize(
    ("frame", "start"),
    [
        (OVERLAP, "Annotators agree beyond chance (100% of the time"),
        (study(15, 3, 30, sd=3)[0], "Annotators agree beyond chance (Kendall's W"),
        (study(15, 3, 30, sd=0)[0], "Annotators do not clearly agree"),
        (study(30, 35, 5)[0], "Rankings by two halves"),
        (study(12, 1, 50, sd=9)[0], "Annotators choose consistently beyond chance"),
        (choices("a>b"), "The annotators' reliability cannot be checked"),
    ],
)
def test_the_most_telling_section_says_how_far_to_trust(frame, start, undrawn):
    trust = build_report(frame, RELIABILITY).to_document().trust
    assert trust.startswith(start)
    assert len(trust.split()) < 18


def test_the_line_adds_those_who_keep_to_one_side(undrawn):
    frame = study(15, 3, 30, sd=3)[0]
    frame.loc[frame["annotator"] == "0", "left_chosen"] = True
    trust = build_report(frame, RELIABILITY).to_document().trust
    assert trust.endswith("1 of 3 annotators chose one side more often than luck explains.")


@pytest.mark.parametrize(
    ("p_values", "expected"),
    [
        ([0.03] * 5 + [0.5] * 95, "Annotators do not clearly agree beyond chance (W)."),
        ([0.03] * 20 + [0.5] * 80, "Annotators agree beyond chance in 20 of 100 tests (W)."),
        ([0.001, 0.5, 0.5], "Annotators agree beyond chance in 1 of 3 tests (W)."),
    ],
)
def test_the_tests_that_luck_would_pass_earn_no_trust(p_values, expected):
    assert beyond_chance("agree", pd.Series(p_values), "test", "W") == expected


def test_the_methods_name_the_tests_that_gave_the_verdicts():
    frame = pd.concat([OVERLAP, high_pairs([[3, 1], [1, 3]])])
    text = methods_paragraph(StudyDescription(), build_report(frame, ["position", "validation"]))
    assert "Position bias was judged by the 95% interval of the effects model's term" in text
    assert "tested against one half by an exact sign-flip test over pairs" in text


@pytest.mark.parametrize("kind", [{}, {"imported": True}, {"simulated": True}])
def test_the_methods_leave_gaps_where_people_took_part(kind):
    text = methods_paragraph(StudyDescription(**kind), build_report(OVERLAP, ["rankings"]))
    for gap in ("[Participants:", "[Pay:", "[Ethics approval:"):
        assert (gap in text) == ("simulated" not in kind)
