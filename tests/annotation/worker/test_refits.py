"""When an adaptive study is refitted. tests/annotation/test_adaptive.py has what a refit does."""

import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotation import tasks as worker
from annotation.adaptive import refitting
from annotation.adaptive.refitting import refit_if_needed, request_due_refits
from annotation.judging.flow import withdraw
from annotation.models import Study, Task
from annotation.studies.life_cycle import close_study, open_study, pause_study
from annotation.studies.participants import exclude
from annotation.worker import sweep, tasks
from annotation.worker.pools import Pool
from tests.annotation.worker.driving import refit_changed_studies
from tests.factories import Annotator, make_study, make_topic
from tests.running import wait_for


@pytest.fixture(autouse=True)
def no_broker(monkeypatch):
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda *_, **__: pytest.fail("a message"))


@pytest.fixture
def refits(monkeypatch):
    """The status of the study at each refit."""
    seen = []
    monkeypatch.setattr(refitting, "refit", lambda study: seen.append(study.status) or [])
    return seen


@pytest.fixture
def study(db):
    return make_study(make_topic(claims=1), allocation="adaptive", pairs_per_claim=6)


@pytest.fixture
def annotator(client, study):
    return Annotator(client, study.participants.first()).consent()


def test_a_refit_follows_each_change_and_judging_asks_for_none(study, annotator, refits):
    annotator.judge(1)
    assert not Task.objects.exists()
    for change, expected in [
        (lambda: None, ["open"]),
        (lambda: None, []),
        (lambda: annotator.post(annotator.undo("B")), ["open"]),
        (lambda: annotator.judge(1) and pause_study(study), ["paused"]),
        (lambda: open_study(study), ["open"]),
        (lambda: close_study(study), []),
        (lambda: open_study(study), ["open"]),
    ]:
        change()
        refit_changed_studies()
        assert refits == expected
        refits.clear()


def test_a_closed_study_gets_its_last_refit_and_is_then_left_alone(study, annotator, refits):
    refit_changed_studies()
    annotator.judge(1)
    close_study(study)
    refit_changed_studies()
    assert refits == ["open", "closed"]
    with CaptureQueriesContext(connection) as queries:
        request_due_refits()
    assert len(queries) == 1


@pytest.mark.parametrize("leave", [withdraw, lambda person: exclude(person, "Careless.")])
def test_the_dashboard_of_a_closed_study_asks_for_the_refit_that_it_lacks(
    admin_client, study, annotator, refits, leave
):
    dashboard = reverse("admin:study_dashboard", args=[study.pk])
    annotator.judge(1)
    close_study(study)
    refit_changed_studies()
    leave(study.participants.first())
    assert "not weighed yet" in admin_client.get(dashboard).text
    refit_changed_studies()
    assert "not weighed yet" not in admin_client.get(dashboard).text
    assert (refits, Task.objects.count()) == (["closed"] * 2, 0)


def test_an_answer_during_a_refit_gets_another(study, annotator, monkeypatch):
    answers = [annotator]
    monkeypatch.setattr(refitting, "refit", lambda _: answers and answers.pop().judge(1) and [])
    refit_changed_studies()
    assert not refitting.leaders(Study.objects.get()).current
    refit_changed_studies()
    assert refitting.leaders(Study.objects.get()).current


def test_a_refit_that_was_cut_short_is_done_again(study, refits):
    # The first release marked its claim in the study.
    Study.objects.update(refit_basis="0123456789abcdef0123")
    request_due_refits()
    assert tasks.claim(Task.REFIT, study.pk)
    refit_changed_studies()
    assert refits == []
    Task.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    refit_changed_studies()
    assert refits == ["open"]


def test_a_failed_refit_is_not_repeated_on_the_same_data(study, monkeypatch):
    tries = []
    monkeypatch.setattr(refitting, "refit", lambda study: tries.append(study) or 1 / 0)
    refit_changed_studies()
    refit_changed_studies()
    assert len(tries) == 1


def test_the_sweep_goes_on_beside_a_refit_which_then_rests(transactional_db, study, monkeypatch):
    sweeps, rests, go_on, wait = [], [], threading.Event(), sweep.stopping.wait

    def note_rest(seconds):
        if threading.current_thread().name == "cnstudy-tasks":
            rests.append(seconds)
        return wait(0.01)

    def faulty_chore(overdue):
        sweeps.append(tasks.find(Task.REFIT, study.pk))
        raise ValueError

    monkeypatch.setattr(refitting, "refit", lambda study: go_on.wait(60) and [])
    monkeypatch.setattr(sweep.stopping, "wait", note_rest)
    monkeypatch.setattr(Pool, "_do", lambda _, lease: tasks.carry_out(lease, refit_if_needed))
    monkeypatch.setattr(Pool, "tidy", lambda _: None)
    monkeypatch.setattr(sweep, "_chores", [faulty_chore, worker.sweep_tasks])
    worker.start_sweeping()
    try:
        wait_for(lambda: sum(bool(task and task.attempts) for task in sweeps) > 10)
        go_on.set()
        wait_for(lambda: rests)
    finally:
        go_on.set()
        worker.stop_working()
        for thread in threading.enumerate():
            if thread.name in ("cnstudy-sweep", "cnstudy-tasks"):
                thread.join()
        sweep.stopping.clear()
    assert rests[0] > 0.1
    assert refitting.leaders(Study.objects.get()).current
