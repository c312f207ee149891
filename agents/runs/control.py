"""Starting, pausing, resuming and cancelling a run."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.models import ModelProfile, Run
from agents.runs import engine, stalls
from agents.runs.cost.budget import Budget, set_budget
from agents.runs.jobs import JOBS
from agents.runs.lease import revoked, seize, unattended_runs
from agents.runs.snapshot.model_changes import change_models, take_up_repairs
from annotation.errors import InputError
from annotation.worker import messages
from annotation.worker.lease import OVERDUE, lost

ADVANCE_TASK = "agents.advance_run"


def nudge(run_id: int) -> None:
    messages.nudge(ADVANCE_TASK, run_id)


def sweep(overdue: timedelta = OVERDUE) -> None:
    """Queue again the runs whose holder has died or whose message was lost."""
    for run_id in lost(unattended_runs(), overdue).values_list("pk", flat=True):
        nudge(run_id)


@transaction.atomic
def resume(
    run: Run,
    *,
    budget: Budget | None = None,
    profile: ModelProfile | None = None,
    role_profiles: Mapping[str, ModelProfile] | None = None,
    try_again: bool | None = None,
) -> list[str]:
    """Queue the run again, and return warnings. Whoever holds it is shut out at once.

    What is given replaces the run's budget, its model, or the models of some roles. Stalled items
    are paid for again with `try_again`: by default, if the run paused for them or a model is given.
    """
    if try_again is None:
        try_again = bool(profile or role_profiles) or stalls.awaits_decision(run)
    _move(run, Run.RESUMABLE, Run.Status.QUEUED, "resumed", message="")
    if try_again:
        stalls.try_again(run)
    warnings = take_up_repairs(run)
    if profile or role_profiles:
        change_models(run, profile, role_profiles or {})
        warnings = take_up_repairs(run)
    set_budget(run, budget or Budget(run.budget_dollars, run.budget_calls))
    return warnings


@transaction.atomic
def finish_without(run: Run, up_to: int | None = None) -> list[str]:
    """Leave out all that has stalled, queue the run again, and return warnings."""
    stalls.leave_out(run, up_to)
    return resume(run, try_again=False)


def pause(run: Run) -> None:
    _move(run, Run.ACTIVE, Run.Status.PAUSED, "paused", message="Paused by a researcher.")


def cancel(run: Run) -> None:
    """End the run for good, and keep the texts that it has paid for."""
    changes = {"message": "", "finished_at": timezone.now()}
    with transaction.atomic():
        _move(run, Run.RESUMABLE, Run.Status.CANCELLED, "cancelled", **changes)
        if JOBS[run.kind].keep_paid:
            # Should this process die next, the lease lapses and the sweep keeps the texts.
            seize(run)
    engine.keep_paid(run.pk)
    run.refresh_from_db()


def _move(run: Run, allowed: tuple[str, ...], status: str, verb: str, **changes: Any) -> None:
    movable = Run.objects.filter(pk=run.pk, status__in=allowed)
    moved = movable.update(status=status, **revoked(), **changes)
    run.refresh_from_db()
    if not moved:
        raise InputError(f"Run {run.pk} is {run.status}, so it cannot be {verb}.")
