from agents.material.topic_loading import load_topic
from agents.models import Run
from annotation.models import Judgment, Study
from cnstudy.demo.content import prepare_demo


def test_the_demo_has_a_study_to_judge_a_simulated_one_and_a_rehearsal(
    db, monkeypatch, django_capture_on_commit_callbacks
):
    sent = []
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, **_: sent.append(name))
    with django_capture_on_commit_callbacks(execute=True):
        demo = prepare_demo()
        prepare_demo()
    assert sent == ["annotation.do_task", "agents.advance_run"]
    assert Run.objects.get().is_rehearsal
    assert not demo.annotator.study.simulated
    finished = Study.objects.get(status="closed", simulated=True)
    theirs = Judgment.objects.filter(assignment__participant__study=finished)
    assert theirs.count() == Judgment.objects.count() == 6 * 22 * 4 * 3


def test_a_topic_that_was_there_gets_no_samples(db):
    load_topic("everyday-myths")
    prepare_demo()
    assert (Study.objects.count(), Run.objects.count()) == (1, 0)
