import time
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import DataError, OperationalError
from django.utils import timezone

from agents import workers
from agents.models import Call, Flight, Iteration, ModelProfile, Run
from agents.providers.base import ProviderError
from agents.runs import control, engine, lease
from agents.tasks import advance_run
from tests.agents.runs.driving import (
    SHORT,
    at_call,
    raising,
    refine,
    report,
    second_model,
    set_profile,
)
from tests.factories import command

pytestmark = pytest.mark.usefixtures("undrawn")

CALLS = 12


def expire(run):
    Run.objects.filter(pk=run.pk).update(lease_expires_at=timezone.now() - timedelta(seconds=1))


def test_a_run_stopped_at_any_call_resumes_to_the_same_result_and_repeats_none(model):
    expected = report(refine(*SHORT))["generators"]
    for number in range(CALLS):
        at_call(model, number, raising(ProviderError("Add credit.")))
        with pytest.raises(CommandError, match=r"paused\.\nAdd credit"):
            refine(*SHORT)
        run = Run.objects.first()
        command("resume", run.pk, "--foreground")
        assert report(run)["generators"] == expected
        assert len(model.requests) == run.calls.count() == CALLS


def test_a_task_does_one_step_and_queues_the_next(model, nudges):
    run = refine(*SHORT, foreground=False)
    advance_run(nudges.pop())
    assert (Iteration.objects.count(), nudges) == (1, [run.pk])
    advance_run(nudges.pop())
    advance_run(run.pk)
    assert (report(run)["status"], len(model.requests), nudges) == ("done", CALLS, [])


def test_a_repeated_message_is_dropped_while_the_lease_lives(model, nudges):
    run = refine(*SHORT, foreground=False)
    assert lease.claim(run.pk)
    advance_run(run.pk)
    assert not model.requests
    expire(run)
    advance_run(run.pk)
    assert Iteration.objects.count() == 1


def test_a_holder_that_was_taken_over_keeps_its_paid_call_and_writes_nothing_else(model, nudges):
    run = refine(*SHORT, foreground=False)
    # The manager's call is the last before the iteration is saved.
    at_call(model, 5, lambda: control.resume(run))
    assert engine.work(lease.claim(run.pk)) is False
    assert (run.calls.count(), Iteration.objects.count(), report(run)["status"]) == (6, 0, "queued")
    command("resume", run.pk, "--foreground")
    assert len(model.requests) == CALLS


@pytest.mark.parametrize(
    ("stop", "status"), [(control.pause, "paused"), (control.cancel, "cancelled")]
)
def test_pausing_or_cancelling_starts_no_further_call(model, nudges, stop, status):
    run = refine(*SHORT, foreground=False)
    at_call(model, 0, lambda: stop(run))
    advance_run(nudges.pop())
    advance_run(run.pk)
    assert (report(run)["status"], len(model.requests), nudges) == (status, 1, [])


def test_a_cancelled_run_stays_cancelled(model, nudges):
    run = refine(*SHORT, foreground=False)
    control.cancel(run)
    with pytest.raises(CommandError, match="is cancelled, so it cannot be resumed"):
        command("resume", run.pk)


def test_stopping_the_foreground_saves_the_call_in_flight_and_pauses(model):
    at_call(model, 0, engine.stopping.set)
    with pytest.raises(CommandError, match="is paused"):
        refine(*SHORT)
    assert Call.objects.count() == len(model.requests) == 1


def test_invalid_replies_pause_and_resuming_asks_afresh(model):
    model.edit = lambda request, content: "no" if request.role == "evaluator" else content
    with pytest.raises(CommandError, match=r"Only 0 of 3 evaluators.*not valid JSON"):
        refine(*SHORT)
    assert Call.objects.filter(reply="no").exclude(problem="").count() == 9
    model.edit = lambda request, content: content
    command("resume", Run.objects.get().pk, "--foreground")
    assert (Run.objects.get().status, len(model.requests)) == ("done", CALLS + 9)


def test_a_bug_fails_the_run_without_losing_calls(model):
    at_call(model, 4, raising(KeyError("secret detail")))
    with pytest.raises(CommandError, match="unexpected KeyError"):
        refine(*SHORT)
    assert "secret detail" not in Run.objects.get().message
    assert (Run.objects.get().status, Call.objects.count()) == ("failed", 4)


def test_a_reply_is_kept_through_a_busy_database(model, monkeypatch):
    real, faults = Call.objects.bulk_create, [OperationalError("database is locked")]

    def flaky(calls):
        if faults:
            raise faults.pop()
        return real(calls)

    monkeypatch.setattr(Call.objects, "bulk_create", flaky)
    assert refine(*SHORT).calls.count() == len(model.requests) == CALLS
    assert not faults


def test_a_failure_to_admit_a_call_loses_no_reply_saved_beside_it(model, monkeypatch):
    real = Flight.objects.create

    def refuse_the_second_rating(**fields):
        if Flight.objects.count() == 0 and Call.objects.count() == 2:
            raise DataError("value too long")
        return real(**fields)

    set_profile(concurrency=1)
    # With another role's slots beside it, the evaluators queue while the first is in flight.
    second_model(concurrency=2)
    monkeypatch.setattr(Flight.objects, "create", refuse_the_second_rating)
    with pytest.raises(CommandError, match="unexpected DataError"):
        refine(*SHORT, "--role-model", "manager=other")
    assert Call.objects.count() == len(model.requests) == 2


def test_characters_that_a_database_refuses_do_not_lose_a_reply(model):
    replies = iter(["\x00\ud800", '{"reply": "a\\u0000b \\ud800"}'])
    model.edit = lambda request, content: next(replies, content)
    refine(*SHORT)
    assert Iteration.objects.first().text == "a b"


def test_the_heartbeat_outlives_a_slow_call(model, nudges, monkeypatch):
    monkeypatch.setattr("annotation.worker.lease.HEARTBEAT_SECONDS", 0.01)
    run = refine(*SHORT, foreground=False)

    def slow_call():
        expire(run)
        deadline = time.monotonic() + 30
        while lease.unattended_runs().exists() and time.monotonic() < deadline:
            time.sleep(0.01)
        stolen.append(lease.claim(run.pk))

    stolen = []
    at_call(model, 0, slow_call)
    advance_run(run.pk)
    assert stolen == [None]


def test_the_sweep_queues_only_runs_that_nobody_attends(model, nudges):
    fresh, lost, held, dead, paused = (refine(*SHORT, foreground=False) for _ in range(5))
    lease.claim(held.pk)
    lease.claim(dead.pk)
    expire(dead)
    control.pause(paused)
    Run.objects.exclude(pk=fresh.pk).update(waiting_since=timezone.now() - timedelta(minutes=5))
    nudges.clear()
    control.sweep()
    assert sorted(nudges) == [lost.pk, dead.pk]
    workers.report_in()
    assert [run for run in Run.objects.all() if workers.why_waiting(run)] == [lost]


@pytest.mark.parametrize(
    ("answered", "changes", "taken_up"),
    [
        (1, {"base_url": "http://127.0.0.1/moved", "max_tokens": 9000}, True),
        (0, {"model_id": "fake-2"}, True),
        (1, {"model_id": "fake-2"}, False),
        (1, {"temperature": 1.5}, False),
        (0, {"provider": "rehearsal"}, False),
    ],
)
def test_resuming_takes_up_repairs_but_never_mixes_models(model, answered, changes, taken_up):
    at_call(model, answered, raising(ProviderError("Not found.")))
    with pytest.raises(CommandError):
        refine(*SHORT)
    ModelProfile.objects.filter(name="fake").update(**changes)
    run = Run.objects.get()
    warnings = control.resume(run)
    assert (changes.items() <= run.model_settings.items()) is taken_up
    assert ("keeps fake-1" in " ".join(warnings)) is not (taken_up or "temperature" in changes)
