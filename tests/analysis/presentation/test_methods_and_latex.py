"""The methods paragraph, and tables as LaTeX."""

import pandas as pd

from analysis.document import Column, Table
from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.rendering.latex import latex_table
from analysis.report import build_report
from tests.analysis.simulated import choices, high_pairs, low_pairs

JUDGED = pd.concat(
    [
        choices("a>b", "b>c", "a>c"),
        choices("b<a", annotator="b"),
        choices("c>d", annotator="c", excluded=True),
    ]
)


def test_the_methods_give_the_settings_and_only_what_was_computed():
    study = StudyDescription(
        questions=(("Reach", "Which would you share?"),),
        allocation="shared",
        judges_per_pair=3,
        seed=7,
        enrolment="prolific",
        check_pairs=2,
        exclusions=(("failed checks", 1),),
    )
    report = build_report(
        JUDGED, ["consistency", "concordance", "lasso"], consistency_permutations=99
    )
    text = methods_paragraph(study, report)
    for fact in (
        "3 counter-narratives to 1 claim",
        "reach (“Which would you share?”)",
        "recruited on Prolific",
        "allocated to 3 annotators",
        "(seed 7)",
        "2 attention checks",
        "excluded 1 annotator (failed checks: 1)",
        "4 judgments of 3 pairs by 2 annotators, with 1 to 3 pairs per annotator and 1 to 2",
        "99 permutations",
    ):
        assert fact in text
    assert "Kendall" not in text
    assert "L1" not in text


def test_the_methods_invent_nothing_about_an_import_and_label_a_rehearsal():
    study = StudyDescription(
        imported=True, rehearsal=True, allocation="disjoint", enrolment="invited"
    )
    text = methods_paragraph(study, build_report(JUDGED, ["rankings"]))
    assert text.startswith("REHEARSAL")
    assert "[The judgments were imported" in text
    assert not any(word in text for word in ("consent", "randomised", "invited"))


def test_latex_keeps_users_text_as_text():
    columns = Column("Text"), Column("95% low", numeric=True)
    rows = (("[1] \\input{x} 5% & $_#\n\n~^<", "-0.50"),)
    short, long = (latex_table(Table("A & B", columns, rows * n), "Rehearsal.") for n in (1, 50))
    row = (
        r"{[}1] \textbackslash{}input\{x\} 5\% \& \$\_\# "
        r"\textasciitilde{}\textasciicircum{}\textless{} & $-$0.50 \\"
    )
    assert (short.count(row), long.count(row)) == (1, 50)
    assert r"\caption{Rehearsal. A \& B}" in short
    assert r"\begin{tabular}{lr}" in short
    assert r"\begin{longtable}{lr}" in long


def test_latex_says_when_pdflatex_will_not_do():
    plain, emoji = (Table("T", (Column("Text"),), ((text,),)) for text in ("“Café”…", "No 😀"))
    assert "lualatex" not in latex_table(plain)
    assert "lualatex" in latex_table(emoji)


def test_the_methods_say_what_validation_left_out_and_claim_no_missing_interval():
    high = high_pairs([[3, 1], [1, 3]])
    unchanged = choices("u>v", "v>w", pair_type="high", gold="v", note="unchanged prompt")
    frame = pd.concat([high, unchanged, low_pairs([True]), choices("a>b")])
    text = methods_paragraph(StudyDescription(), build_report(frame, ["validation", "rankings"]))
    assert "Accuracy leaves out 2 judgments" in text
    assert "The 11 judgments of high- and low-difference pairs entered the validation only" in text
    assert "share of left choices" in text
    assert "clustered by claim" not in text
    two_claims = build_report(pd.concat([high, high.assign(claim="2")]))
    assert "clustered by claim" in methods_paragraph(StudyDescription(), two_claims)
