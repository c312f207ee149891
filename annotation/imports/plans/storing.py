"""Storing a plan, so that readers see all of it or nothing, and no annotator waits for long."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar

from django.db import IntegrityError, transaction

from annotation.access.members import make_founder
from annotation.batches import writing
from annotation.batches.staging import Lapsed, hidden_slug, staged
from annotation.errors import InputError
from annotation.imports.plans.plan import Plan
from annotation.imports.plans.stage import Stage
from annotation.models import Study, Topic
from annotation.query_plans import refresh_statistics
from annotation.worker.lease import LeaseLost
from annotation.worker.tasks import TaskLease

MAX_READINGS = 5
READING, WRITING = "Reading and checking the file", "Storing the file"

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class _OutdatedError(Exception):
    """What the file was read against has changed."""


def storing(make_plan: Callable[Arguments, Plan[Result]]) -> Callable[Arguments, Result]:
    """The function that imports what `make_plan` plans."""
    return lambda *args, **kwargs: store(lambda: make_plan(*args, **kwargs))


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Searching the rows for cycles took a third of an import's time, some of it under the lock."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_without_cycle_collection()
def store(make_plan: Callable[[], Plan[Result]], task: TaskLease | None = None) -> Result:
    """The file is read again if the topic changes meanwhile.

    `task` is shown the progress. If it is cancelled, nothing is stored.
    """
    for _ in range(MAX_READINGS):
        if task:
            task.note(0, 1, READING)
        plan = make_plan()
        try:
            if plan.rows_touched > writing.MANY_ROWS:
                _store_in_batches(plan, task)
            else:
                _store_at_once(plan, task)
        except (_OutdatedError, Lapsed):
            continue
        except LeaseLost:
            # Outside the batch's transaction, which would undo the handing back.
            if task:
                task.yield_if_stopping()
            raise
        except IntegrityError:
            # A rival took a name, or a row that the new ones point at was deleted.
            if plan.holds(under_lock=False) and plan.holds(under_lock=True):
                raise
        else:
            return plan.result
    raise InputError(
        f"The topic changed each of the {MAX_READINGS} times that the file was read, so nothing "
        "was saved. Import it once no run or other import is adding to the topic."
    )


def _store_at_once(plan: Plan[Any], task: TaskLease | None) -> None:
    _require_current(plan, under_lock=False)
    with transaction.atomic():
        staging = Topic.objects.create(name="Staging", slug=hidden_slug(), staging=True)
        stage = _filled(plan, Stage(plan.topic, staging, None, lambda _: None))
        _publish(plan, stage, task)
        if not plan.is_new:
            Study._base_manager.filter(topic=staging).delete()
            staging.delete()
    if stage.models:
        refresh_statistics(stage.models)


def _store_in_batches(plan: Plan[Any], task: TaskLease | None) -> None:
    done = 0

    def wrote(rows: int) -> None:
        nonlocal done
        done += rows
        if task:
            task.note(done, plan.size, WRITING)

    with staged() as (staging, lease):
        stage = _filled(plan, Stage(plan.topic, staging, lease, wrote))
        _require_current(plan, under_lock=False)
        with lease.fenced():
            _publish(plan, stage, task)


def _filled(plan: Plan[Any], stage: Stage) -> Stage:
    for step in plan.steps:
        step(stage)
    return stage


def _publish(plan: Plan[Any], stage: Stage, task: TaskLease | None) -> None:
    if task:
        task.note(plan.size, plan.size or 1, WRITING)
    if not all(rows.all() for rows in plan.locks):
        raise _OutdatedError
    _require_current(plan, under_lock=True)
    stage.publish()
    if plan.is_new:
        make_founder(plan.founder, plan.topic)
    for step in plan.last_steps:
        step()


def _require_current(plan: Plan[Any], under_lock: bool) -> None:
    if not plan.holds(under_lock):
        raise _OutdatedError
