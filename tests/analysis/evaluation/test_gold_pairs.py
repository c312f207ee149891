"""Pairs with gold answers get accuracy and agreement, whatever their type and origin."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from analysis.report import build_report
from tests.analysis.simulated import grid_study, high_pairs

QUICK = {"consistency_permutations": 20, "concordance_permutations": 20, "bootstraps": 2}


def two_annotators(pair_type):
    one, other = high_pairs([[12, 3], [4, 11]]), high_pairs([[9, 6], [7, 8]], annotator="b")
    claims = np.tile(np.arange(30) % 3, 2)
    return pd.concat([one, other], ignore_index=True).assign(pair_type=pair_type, claim=claims)


def words(report):
    document = report.to_document()
    sections = (line for s in document.sections if s.key == "validation" for line in s.paragraphs)
    return " ".join([*document.summary, *document.advice, *document.warnings, *sections])


@pytest.mark.parametrize("pair_type", ["ordinary", "high"])
def test_gold_pairs_get_accuracy_and_agreement_in_words_of_their_own(pair_type):
    frame = two_annotators(pair_type)
    report = build_report(frame, **QUICK)
    (row,) = report.validation.to_dict("records")
    assert (row["pair_type"], row["n"]) == (pair_type, 60)
    assert row["pair_low"] < row["accuracy"] == pytest.approx(40 / 60)
    kappa = cohen_kappa_score(*frame["left_chosen"].to_numpy().reshape(2, -1))
    assert report.agreement.set_index("statistic")["value"]["cohen_kappa"] == pytest.approx(kappa)
    assert report.validation_agreement["kappa"].tolist() == pytest.approx([kappa])
    assert "67% of 60 judgments" in report.to_document().answers[0].finding
    assert "gold answer" in words(report)
    assert "refine" not in words(report)
    assert "prompt" not in words(report)


def test_only_refined_texts_against_their_first_prompts_are_called_refined():
    frame = two_annotators("high").groupby("annotator").head(20)
    gold_left = frame["gold"] == frame["left"]
    for gold, other, refined in [
        ("refined", "initial", True),
        ("initial", "refined", False),
        ("refined", "expert", False),
    ]:
        sides = np.where(gold_left, gold, other), np.where(gold_left, other, gold)
        labelled = frame.assign(left_condition=sides[0], right_condition=sides[1])
        said = words(build_report(labelled, ["validation"]))
        # The names do not say that a prompt was refined: an editor may have refined the text.
        assert ("refined" in said, "prompt" in said) == (refined, False)


def test_gold_pairs_beside_ordinary_ones_keep_an_agreement_of_their_own():
    ordinary = two_annotators("ordinary").assign(gold="", claim=9)
    report = build_report(pd.concat([two_annotators("high"), ordinary]), **QUICK)
    section = next(s for s in report.to_document().sections if s.key == "validation")
    assert report.validation_agreement["n_shared_pairs"].tolist() == [30]
    assert "High-difference pairs: agreement between annotators" in [
        table.title for table in section.tables
    ]


def test_a_few_gold_answers_do_not_displace_a_pilots_finding():
    frame, _ = grid_study()
    marked = frame.assign(gold=frame["left"].where(frame.index < 12, ""))
    sections = ["effects", "validation"]
    plain, report = (build_report(each, sections) for each in (frame, marked))
    assert report.validation["n"].tolist() == [12]
    assert report.to_document().answers[0].finding == plain.to_document().answers[0].finding


def test_gold_answers_in_two_types_of_pair_are_told_apart():
    frame = pd.concat([two_annotators("high"), two_annotators("ordinary").assign(claim=9).head(40)])
    document = build_report(frame, ["validation"]).to_document()
    assert [line.split(":")[0] for line in document.summary[1:]] == [
        "k, high-difference pairs",
        "k, ordinary pairs",
    ]
    assert "of 60 judgments" in document.answers[0].finding


def test_a_small_study_of_gold_pairs_opens_with_accuracy_and_agreement_alone():
    rows = []
    for pair in range(9):
        gold, other = f"gold {pair}", f"other {pair}"
        rows += [
            (annotator, pair // 2, "quality", *sides, sides[0] == gold, gold)
            for annotator, sides in enumerate([(gold, other), (other, gold)], start=pair % 2)
        ]
    columns = ["annotator", "claim", "kpi", "left", "right", "left_chosen", "gold"]
    judgments = pd.DataFrame(rows, columns=columns).eval("annotator = annotator % 2")
    wording = {(str(row[1]), text): text for row in rows for text in row[3:5]}
    document = build_report(judgments).to_document(wording=wording)

    assert document.trust.startswith("Annotators agree beyond chance (100% of the time")
    [answer] = document.answers
    assert "100% of 18 judgments" in answer.finding
    assert answer.replies == ()
    unconnected = [line for line in document.warnings if "unconnected" in line]
    assert {type(line) for line in unconnected} == {str}
