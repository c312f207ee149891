"""A task is done once, by one holder, whatever happens to messages and workers."""

import errno
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.template.loader import render_to_string
from django.utils import timezone

from annotation.admin.pages import task_progress
from annotation.errors import InputError
from annotation.judging.flow import withdraw
from annotation.models import Study, Task
from annotation.reports import building
from annotation.reports.building import current_report
from annotation.reports.store import Store
from annotation.tasks import REPORTS, do_task
from annotation.worker import tasks
from annotation.worker.lease import LeaseLost
from annotation.worker.messages import why_waiting
from annotation.worker.sweep import stopping
from tests.factories import command, make_study, make_topic, record_answers
from tests.running import wait_for

pytestmark = pytest.mark.django_db(transaction=True)
REPORT, QUICK = Task.REPORT, ["rankings"]


@pytest.fixture(autouse=True)
def sent(monkeypatch, settings, tmp_path):
    """The subjects of the tasks that have been sent to the queue."""
    settings.DATA_DIR, subjects = tmp_path, []
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda name, args: subjects.append(args[1]))
    yield subjects
    stopping.clear()


@pytest.fixture
def study():
    study = make_study(make_topic(claims=1))
    for participant in study.participants.all():
        record_answers(participant, 1)
    return study


def at_once(times, work):
    start = threading.Barrier(times)

    def one(_):
        start.wait()
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as threads:
        return list(threads.map(one, range(times)))


def lapse(**row):
    Task.objects.filter(**row).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def after_reading(monkeypatch, event):
    """Once, when a build has read its judgments."""
    real, events = building.report_builder, [event]

    def builder(*arguments):
        made = real(*arguments)
        if events:
            events.pop()()
        return made

    monkeypatch.setattr(building, "report_builder", builder)


def test_of_many_who_ask_and_claim_at_once_one_gets_the_task():
    def ask_and_claim(subject):
        tasks.request(REPORT, subject)
        return tasks.claim(REPORT, subject)

    for subject in range(5):
        leases = at_once(6, lambda subject=subject: ask_and_claim(subject))
        assert sum(lease is not None for lease in leases) == 1
    assert Task.objects.count() == 5


def test_requests_at_once_make_one_build(study, monkeypatch):
    builds, real = [], building.report_builder
    monkeypatch.setattr(building, "report_builder", lambda *a: builds.append(a) or real(*a))
    judgments = at_once(4, lambda: current_report(study, QUICK).report.n_judgments)
    assert (judgments, len(builds), Task.objects.count()) == ([6] * 4, 1, 0)


def test_a_worker_takes_up_only_tasks_that_nobody_attends(sent):
    fresh, lost, held, dead, failed = range(5)
    for subject in range(5):
        tasks.request(REPORT, subject)
    tasks.request(Task.REFIT, 9)
    tasks.claim(REPORT, held)
    tasks.claim(REPORT, dead)
    lapse(subject=dead)
    tasks.claim(REPORT, failed).release(error="No.")
    Task.objects.exclude(subject=fresh).update(waiting_since=timezone.now() - timedelta(minutes=1))
    assert sent == [fresh, lost, held, dead, failed]
    assert [task.subject for task in REPORTS.waiting()] == [fresh, lost, dead]


def test_a_killed_worker_s_task_is_taken_over_and_it_can_write_no_more(study, undrawn):
    tasks.request(REPORT, study.pk)
    killed = tasks.claim(REPORT, study.pk)
    do_task(REPORT, study.pk)
    assert Store(study.pk).stamp() is None
    lapse()
    do_task(REPORT, study.pk)
    assert (Store(study.pk).stamp().complete, Task.objects.count()) == (True, 0)

    tasks.request(REPORT, study.pk)
    with pytest.raises(LeaseLost):
        building.build_for_page(killed)
    killed.finish()
    assert Task.objects.count() == 1


def test_a_task_that_keeps_killing_workers_is_given_up():
    tasks.request(REPORT, 1)
    for _ in range(tasks.MAX_ATTEMPTS):
        assert tasks.claim(REPORT, 1)
        lapse()
    tasks.do_on_worker(REPORT, 1, lambda lease: pytest.fail("tried again"))
    assert "cut short 3 times" in Task.objects.get().error
    tasks.request(REPORT, 1)
    tasks.do_on_worker(REPORT, 1, lambda lease: None)
    assert not Task.objects.exists()


def test_a_stopping_worker_hands_its_task_back_at_the_next_step():
    def work(lease):
        stopping.set()
        lease.note(1, 2, "second")
        pytest.fail("went on")

    tasks.request(REPORT, 1)
    tasks.do_on_worker(REPORT, 1, work)
    assert Task.objects.values_list("lease_expires_at", "attempts", "error").get() == (None, 0, "")


def test_the_heartbeat_outlives_a_slow_step(monkeypatch):
    monkeypatch.setattr("annotation.worker.lease.HEARTBEAT_SECONDS", 0.01)

    def slow(lease):
        lapse()
        wait_for(Task.objects.filter(lease_expires_at__gt=timezone.now()).exists, 30)
        return tasks.claim(REPORT, 1)

    assert tasks.do_here(REPORT, 1, slow) is None


def test_a_failure_is_kept_but_an_outage_only_puts_the_task_off():
    def failing(error):
        def work(lease):
            raise error

        return work

    tasks.request(REPORT, 1)
    for _ in range(tasks.MAX_ATTEMPTS):
        for error, told in [
            (OperationalError("database is locked"), "The database is busy"),
            (OSError(errno.ENOSPC, "No space left on device"), "The disk is full"),
        ]:
            tasks.do_on_worker(REPORT, 1, failing(error))
            task = Task.objects.get()
            assert (task.error, list(REPORTS.waiting())) == ("", [])
            assert why_waiting(task, "report").startswith(told)
            lapse()
    tasks.do_on_worker(REPORT, 1, failing(InputError("Too few texts.")))
    assert Task.objects.get().error == "Too few texts."
    assert tasks.claim(REPORT, 1) is None
    with pytest.raises(KeyError):
        tasks.do_here(REPORT, 1, failing(KeyError()))
    assert not Task.objects.exists()


def test_a_withdrawal_during_a_build_leaves_no_report_of_their_work(
    study, monkeypatch, tmp_path, sent, undrawn
):
    first, second = study.participants.all()
    after_reading(monkeypatch, lambda: withdraw(first))
    tasks.request(REPORT, study.pk)
    do_task(REPORT, study.pk)
    assert (list(tmp_path.glob("reports/*/*")), sent) == ([], [study.pk])

    after_reading(monkeypatch, lambda: withdraw(second))
    assert current_report(study, QUICK).report.n_judgments == 0


@pytest.mark.parametrize("moment", ["mkdir", "write_bytes"])
def test_a_withdrawal_during_the_saving_leaves_no_file(study, monkeypatch, tmp_path, moment):
    stored, real = current_report(study, QUICK), getattr(type(tmp_path), moment)
    tasks.request(REPORT, study.pk)
    lease = tasks.claim(REPORT, study.pk)

    def withdraw_first(path, *arguments, **options):
        monkeypatch.setattr(type(tmp_path), moment, real)
        withdraw(study.participants.first())
        # As the next builder does.
        (tmp_path / "reports" / str(study.pk)).mkdir()
        return real(path, *arguments, **options)

    monkeypatch.setattr(type(tmp_path), moment, withdraw_first)
    with pytest.raises(LeaseLost):
        Store(study.pk).save(stored, lease)
    assert not list(tmp_path.glob("reports/*/*"))


def test_a_deleted_study_takes_its_task_along():
    draft = make_study(make_topic(), opened=False)
    tasks.request(REPORT, draft.pk)
    draft.delete()
    assert not Task.objects.exists()


def test_a_restore_brings_back_no_task(study, tmp_path):
    tasks.request(REPORT, study.pk)
    tasks.claim(REPORT, study.pk)
    (tmp_path / "secret_key").write_text("key")
    command("backup", tmp_path / "lab.zip")
    command("restore", tmp_path / "lab.zip", "--replace")
    assert (Study.objects.count(), Task.objects.count()) == (1, 0)


def test_a_task_behind_another_is_said_to_wait_its_turn(monkeypatch):
    monkeypatch.setattr("annotation.worker.messages.worker_is_running", lambda: True)
    tasks.request(Task.IMPORT, 1)
    tasks.request(Task.ALLOCATE, 1)
    Task.objects.update(waiting_since=timezone.now() - timedelta(minutes=5))
    behind = Task.objects.get(kind=Task.ALLOCATE)
    assert "has not taken this allocation up" in why_waiting(behind, "allocation")

    tasks.claim(Task.IMPORT, 1)
    page = render_to_string(
        "admin/pages/task_progress.html", task_progress(behind, "allocation", "/")
    )
    assert ("Waiting for its turn" in page, "error" in page) == (True, False)
