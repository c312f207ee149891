"""A run waits out an outage, and pays for nothing twice."""

import errno
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import OperationalError
from django.utils import timezone

from agents import tasks
from agents.models import Call, Flight, Iteration, Run
from agents.runs.calls import clerk
from annotation.outages import recovery
from tests.agents.runs.driving import SHORT, refine
from tests.outages import away

pytestmark = pytest.mark.usefixtures("undrawn", "nudges")

CALLS = 12


def finish(run):
    Run.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
    for _ in range(5):
        tasks.advance_run(run.pk)
    run.refresh_from_db()
    return run.status


def test_a_full_disk_fails_no_run(model, monkeypatch):
    def no_room(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Iteration, "save", no_room)
        with pytest.raises(CommandError, match="The disk is full"):
            refine(*SHORT)
    run = Run.objects.get()
    assert (run.status, bool(model.requests)) == ("running", True)
    assert (finish(run), len(model.requests)) == ("done", CALLS)


def test_a_paid_reply_waits_however_long_it_takes(model, monkeypatch):
    real, faults = Call.objects.bulk_create, [OperationalError("No space left on device")] * 3

    def flaky(calls):
        if faults:
            raise faults.pop()
        return real(calls)

    monkeypatch.setattr(Call.objects, "bulk_create", flaky)
    monkeypatch.setattr(clerk, "PATIENCE_SECONDS", 0)
    assert refine(*SHORT).calls.count() == len(model.requests) == CALLS
    assert not faults
    assert not Flight.objects.exists()


def test_no_run_is_taken_over_while_its_holder_may_be_saving(model, monkeypatch):
    run = refine(*SHORT, foreground=False)
    monkeypatch.setattr(tasks, "watch", recovery.Watch())
    monkeypatch.setattr(recovery, "SETTLING_SECONDS", 3600)
    with away():
        tasks.sweep_runs(timedelta(0))
    tasks.sweep_runs(timedelta(0))
    assert (finish(run), model.requests) == ("queued", [])
    monkeypatch.setattr(recovery, "SETTLING_SECONDS", -1)
    assert finish(run) == "done"
