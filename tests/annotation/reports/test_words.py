"""A report speaks of what its study compares, and gives a leaderboard wherever that is honest."""

import json
import re

import pandas as pd
import pytest
from django.urls import reverse

from analysis import build_report
from analysis.document import Caution
from analysis.presentation.methods import StudyDescription, methods_paragraph
from analysis.sections.systems.leaderboard import PICKED_PAIRS
from annotation.models import CounterNarrative
from annotation.reports.building import current_report
from annotation.reports.drawing import figures_put_off
from annotation.reports.study_report import ReportContext, study_report
from annotation.reports.version import report_version
from tests.analysis.simulated import choices, grid_study
from tests.factories import attentively, command, make_study, make_topic, record_answers

SYSTEMS = {"1": "Experts <b>", "2": "Model A", "3": "Model B"}
OF_THE_PAPER = re.compile(r"technique|\bstyles?\b|lasso|\bpilot|refine", re.IGNORECASE)


def judged(**fields):
    """Each text has a system, and a technique and style too. The experts always win."""
    topic = make_topic(claims=4, texts=3)
    topic.kpis.exclude(slug="persuasiveness").delete()
    for key, system in SYSTEMS.items():
        labels = {
            "technique": topic.techniques.create(key=f"t{key}", name=f"T{key}"),
            "style": topic.styles.create(key=f"s{key}", name=f"S{key}"),
        }
        CounterNarrative.objects.filter(key=key).update(condition=system, **labels)
    study = make_study(topic, allocation="overlap", **fields)
    for participant in study.participants.all():
        record_answers(participant, choose=attentively)
    return study


def words_of(study):
    with figures_put_off():
        document = ReportContext.of(study).document(study_report(study, bootstraps=2))
    return document, repr(document)


def test_a_study_of_systems_names_its_leader_on_the_page_and_in_every_file(admin_client):
    study = judged(kind="systems", compares="systems", ties=True, pairs_per_claim=None)
    address = reverse("admin:study_report", args=[study.pk])
    page = admin_client.get(address).text
    assert page.count("The system in front is Experts &lt;b&gt;, which won every comparison") >= 2
    assert "See the leaderboard" in page
    assert "Have a model judge" in page
    assert "tab=paper" not in page
    assert "Next steps for this topic" not in page
    findings = admin_client.get(f"{address}?tab=findings").text
    assert "Head to head" in findings
    assert "Experts <b>" not in findings

    def file(name):
        return admin_client.get(f"{address}current/{name}").text

    assert "Experts <b>" in file("leaderboard-table-1.csv")
    assert "Model A" in file("head_to_head-table-1.tex")
    methods = file("methods.txt")
    assert "We compared 3 systems by 12 replies to 4 claims, in pairs that allowed a tie" in methods
    assert "Every two systems were paired" in methods
    assert "No judgment was a tie" in methods

    asked = "--format", "json", "--sections", "leaderboard,head_to_head"
    printed, whole = json.loads(command("report", study.slug, *asked)), file("report.json")
    for key in ("leaderboard", "head_to_head"):
        assert printed[key] == json.loads(whole)[key] != []


def test_only_a_study_of_techniques_hears_of_them_and_no_figure_changes(db):
    study, strengths = judged(), []
    study.simulated = True
    for compares, finding in {
        "systems": "The system in front",
        "replies": "reply is clearly best",
        "techniques": "T1 + S1",
        "": "T1 + S1",
    }.items():
        study.compares = compares
        document, words = words_of(study)
        assert bool(OF_THE_PAPER.search(words)) == (compares in ("techniques", "")), compares
        assert finding in document.answers[0].finding + document.answers[0].certainty
        assert "leaderboard" in [section.key for section in document.sections]
        strengths.append(study_report(study, ["strengths"]).strengths)
    assert all(table.equals(strengths[0]) for table in strengths)


def test_themes_come_from_the_topic_and_renew_the_report(db):
    study = judged(compares="systems")
    versions = {report_version(study, ReportContext.of(study))}
    assert current_report(study, ["leaderboard"]).report.leaderboard_by_theme.empty
    theme = study.topic.themes.create(name="Health")
    study.topic.claims.filter(key__in=["1", "2"]).update(theme=theme)
    by_theme = current_report(study, ["leaderboard"]).report.leaderboard_by_theme
    assert set(by_theme["theme"]) == {"", "Health"}
    versions.add(report_version(study, ReportContext.of(study)))
    study.compares = "replies"
    assert len(versions | {report_version(study, ReportContext.of(study))}) == 3


@pytest.mark.parametrize(
    ("winners", "honest"), [(["refined"] * 2, True), (["refined", "initial"], False)]
)
def test_a_validation_has_a_leaderboard_only_if_it_is_by_source(winners, honest):
    losers = [{"refined": "initial", "initial": "refined"}[name] for name in winners]
    frame = pd.concat([choices(f"{a}>{b}", pair_type="high") for a, b in ("ab", "cd")])
    frame = frame.assign(gold=frame["left"], left_condition=winners, right_condition=losers)
    report = build_report(frame)
    assert (report.leaderboard is not None) == (PICKED_PAIRS in report.warnings) == honest
    assert "system" not in repr(report.to_document().answers)


def test_the_methods_count_ties_and_describe_a_crowd_over_many_claims():
    frame = pd.concat([choices("a>b")] * 4).assign(left_chosen=[1, 1, 0, 0.5], claim=[1, 2, 3, 4])
    report = build_report(frame.assign(annotator=[1, 1, 2, 2]), ["rankings"])
    study = StudyDescription(allocation="overlap", claims_per_annotator=2, ties=True)
    methods = methods_paragraph(study, report)
    assert "forced-choice" not in methods
    assert "Ties made up 25% of the judgments (1); a tie counted as half a win" in methods
    assert "at most 2 of the claims" in methods
    assert "every annotator who had that claim" in methods


@pytest.mark.parametrize("claims", [1, 2])
@pytest.mark.parametrize("sections", [["effects", "strengths"], ["strengths"]])
def test_all_ties_put_nobody_in_front(sections, claims):
    frame = grid_study(pairs_each=30, claims=claims, techniques=2, styles=2)[0]
    with figures_put_off():
        document = build_report(frame.assign(left_chosen=0.5), sections).to_document()
    assert "all ties" in document.answers[0].certainty
    assert not re.search("in front|leads|is settled", repr((document.summary, document.advice)))


def test_conditions_make_a_study_one_of_systems_only_if_most_texts_have_them():
    frame = choices("a>b").assign(left_condition="x", right_condition="y")
    assert build_report(frame, []).compares == "systems"
    assert build_report(pd.concat([frame, choices("c>d"), choices("d>e")]), []).compares == ""
    unanswered = build_report(choices("c>d"), compares="systems").warnings
    assert any(isinstance(line, Caution) and "no leaderboard" in line for line in unanswered)
