"""A stored report must never outlive the data that it describes."""

import pytest
from django.db.models import F

from annotation.judging.flow import withdraw
from annotation.models import Assignment, CounterNarrative, Judgment, Pair, Study
from annotation.reports import building as report_building
from annotation.reports.building import current_report
from annotation.reports.study_report import ReportContext, study_report
from annotation.reports.version import report_version
from annotation.studies.life_cycle import paired_texts
from tests.factories import Annotator, make_study

pytestmark = pytest.mark.django_db
QUICK = ["rankings"]


@pytest.fixture
def annotator(client, topic, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    person = Annotator(client, make_study(topic).participants.first()).consent()
    person.judge(3)
    return person


@pytest.fixture
def study(annotator):
    return Study.objects.get()


@pytest.fixture
def builds(monkeypatch):
    calls, real = [], report_building.report_builder
    monkeypatch.setattr(
        report_building, "report_builder", lambda *a, **k: calls.append(k) or real(*a, **k)
    )
    return calls


def version(study):
    study.refresh_from_db()
    return report_version(study, ReportContext.of(study))


def test_everything_that_changes_a_report_changes_its_version(annotator, study, monkeypatch):
    topic, first = study.topic, study.participants.first()
    judged = Assignment.objects.filter(pk=Judgment.objects.first().assignment_id)
    pair, texts = Pair.objects.filter(assignments__in=judged), paired_texts(study)
    text = CounterNarrative.objects.filter(pk=texts.first().pk)
    one = Judgment.objects.filter(pk=Judgment.objects.first().pk)
    changes = {
        "a judgment": lambda: annotator.judge(1),
        "an undo": lambda: annotator.post(annotator.undo("B")),
        "a choice edited in place": lambda: one.update(chosen=judged.get().right),
        "the sides": lambda: judged.update(left=F("right"), right=F("left")),
        "a pair's type": lambda: pair.update(pair_type="high"),
        "a pair's gold": lambda: pair.update(gold=F("first")),
        "a pair's note": lambda: pair.update(note="unchanged prompt"),
        "an exclusion": lambda: study.participants.filter(pk=first.pk).update(excluded=True),
        "its reason": lambda: study.participants.update(exclusion_reason="Too fast"),
        "a pseudonym": lambda: study.participants.filter(pk=first.pk).update(pseudonym="x"),
        "a technique": lambda: text.update(technique=topic.techniques.get()),
        "a style": lambda: text.update(style=topic.styles.get()),
        "a technique's name": lambda: topic.techniques.update(name="Metaphor"),
        "a style's id": lambda: topic.styles.update(key="9"),
        "a text's wording": lambda: text.update(text="Filled in."),
        "a text's id": lambda: text.update(key="99"),
        "a text's origin": lambda: text.update(origin="rehearsal"),
        "a claim's id": lambda: topic.claims.filter(key="1").update(key="7"),
        "a KPI's name": lambda: topic.kpis.update(name="Reach"),
        "a setting": lambda: Study.objects.update(screen_out_after=1),
        "closing": lambda: Study.objects.update(status="closed"),
        "a withdrawal": lambda: withdraw(first),
        "the code": lambda: monkeypatch.setattr("annotation.reports.version.code_version", str),
    }
    seen = [version(study)]
    assert version(study) == seen[0]
    for name, change in changes.items():
        change()
        seen.append(version(study))
        assert seen[-1] not in seen[:-1], name


def test_a_report_is_computed_once_for_its_data_and_options(annotator, study, builds):
    first = current_report(study, QUICK)
    assert current_report(study, QUICK).report.to_dict() == first.report.to_dict()
    assert len(builds) == 1
    assert current_report(study, QUICK, seed=5).report.settings.seed == 5
    assert current_report(study, ["consistency"]).report.rankings is None
    assert len(builds) == 3

    annotator.post(annotator.undo("B"))
    changed = current_report(study, QUICK).report.to_dict()
    assert changed == study_report(study, QUICK).to_dict() != first.report.to_dict()


def test_rows_that_change_while_they_are_read_are_kept_under_no_version(study, monkeypatch):
    real = report_building.report_builder

    def excluded_meanwhile(*arguments):
        study.participants.update(excluded=True)
        return real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(report_building, "report_builder", excluded_meanwhile)
        assert current_report(study, QUICK).report.n_judgments == 0
    study.participants.update(excluded=False)
    assert current_report(study, QUICK).report.n_judgments == 9


def test_a_damaged_file_is_computed_again(study, builds, tmp_path):
    current_report(study, QUICK)
    (file,) = tmp_path.glob("reports/*/*.report")
    file.write_bytes(file.read_bytes()[:-40])
    assert current_report(study, QUICK).report.n_judgments == 9
    assert len(builds) == 2


def test_older_reports_go_and_a_withdrawal_deletes_the_rest(
    annotator, study, tmp_path, django_capture_on_commit_callbacks
):
    current_report(study, QUICK)
    annotator.judge(1)
    current_report(study, ["consistency"])
    assert len(list(tmp_path.glob("reports/*/*.report"))) == 1
    with django_capture_on_commit_callbacks(execute=True):
        withdraw(study.participants.first())
    assert not list(tmp_path.glob("reports/*/*"))
