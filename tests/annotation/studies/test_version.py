"""Reports, refits and the library learn of a change from the one data version."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.library.sources import EvidenceSources
from annotation.adaptive.refitting import leaders
from annotation.judging.flow import withdraw
from annotation.models import CounterNarrative, Study
from annotation.reports.study_report import ReportContext
from annotation.reports.version import report_version
from annotation.studies.changes import add_pairs, withdraw_text
from annotation.studies.life_cycle import paired_texts
from annotation.studies.participants import exclude
from annotation.studies.version import data_version
from tests.annotation.worker.driving import refit_changed_studies
from tests.factories import Annotator, make_study


def test_each_reader_sees_each_change(client, topic, monkeypatch):
    monkeypatch.setattr("annotation.adaptive.refitting.refit", lambda study: [])
    study = make_study(topic, allocation="adaptive")
    first, second = study.participants.all()
    annotator = Annotator(client, first).consent()
    text = CounterNarrative.objects.filter(pk=paired_texts(study).first().pk)

    def pair_a_new_text():
        topic.claims.first().texts.create(key="7", text="Answer 1-7.", status="approved")
        add_pairs(study, 4)

    changes = {
        "an answer": lambda: annotator.judge(1),
        "an undo": lambda: annotator.post(annotator.undo("B")),
        "an exclusion": lambda: exclude(second, "Careless."),
        "a technique": lambda: text.update(technique=topic.techniques.get()),
        "a style": lambda: text.update(style=topic.styles.get()),
        "a technique's id": lambda: topic.techniques.update(key="9"),
        "a text's id": lambda: text.update(key="99"),
        "a text's origin": lambda: text.update(origin="rehearsal"),
        "a claim's id": lambda: topic.claims.filter(key="1").update(key="7"),
        "a KPI's name": lambda: topic.kpis.update(name="Reach"),
        "a new text": pair_a_new_text,
        "a withdrawn text": lambda: withdraw_text(text.get(), "Rude."),
        "a withdrawal": lambda: withdraw(first),
        "the label simulated": lambda: Study.objects.update(simulated=True),
    }

    def versions():
        return report_version(study, ReportContext.of(study)), EvidenceSources.of(topic).version

    for name, change in changes.items():
        refit_changed_studies()
        before = versions()
        assert leaders(Study.objects.get()).current
        change()
        assert not set(before) & set(versions()), name
        assert not leaders(Study.objects.get()).current, name


def test_other_work_in_the_topic_leaves_it_alone(client, topic):
    study = make_study(topic)
    before = data_version(study)
    topic.claims.first().texts.create(key="7", text="Answer 1-7.", status="approved")
    Annotator(client, make_study(topic, "other").participants.first()).consent().judge(1)
    assert data_version(study) == before


def test_it_reads_no_answer_and_takes_the_same_queries_for_any_number_of_studies(topic):
    studies = [make_study(topic, slug) for slug in ("one", "two")]
    with CaptureQueriesContext(connection) as queries:
        data_version(*studies)
    assert len(queries) == 4
    for table in ("annotation_judgment", "annotation_assignment"):
        assert not any(table in query["sql"] for query in queries)
