"""Asking for a task, and doing it: on a worker, or here while the caller waits."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

from django.db import InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet

from annotation.errors import InputError
from annotation.models import Task
from annotation.worker.lease import OVERDUE, BaseLease, LeaseLost, lost, take, unattended
from annotation.worker.messages import nudge, worker_is_running
from annotation.worker.sweep import stopping

DO_TASK = "annotation.do_task"
# A task that is too large for the machine must not bring down every worker that starts.
MAX_ATTEMPTS = 3
GIVEN_UP = (
    f"The work was cut short {MAX_ATTEMPTS} times. Check that the worker has enough memory, "
    "and can reach the database."
)
RETRY_SECONDS = 0.1

Result = TypeVar("Result")

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaskLease(BaseLease):
    task: Task
    token: int

    def note(self, done: int, total: int, step: str) -> None:
        """Show progress."""
        self.yield_if_stopping()
        if not self._held().update(done=done, total=total, step=step):
            raise LeaseLost

    def yield_if_stopping(self) -> None:
        """A worker that is stopping hands the task back, for the next one."""
        if stopping.is_set():
            self.release(attempts=0)
            raise LeaseLost

    def finish(self) -> None:
        self._held().delete()

    def _held(self) -> QuerySet[Task]:
        return Task.objects.filter(pk=self.task.pk, lease_token=self.token)


def find(kind: str, subject: int) -> Task | None:
    return _row(kind, subject).first()


def request(kind: str, subject: int) -> None:
    """Have a worker do it, unless that is asked for already. A failed one is tried afresh."""
    if _add(kind, subject) and kind not in Task.URGENT:
        nudge(DO_TASK, kind, subject)


def cancel(kind: str, subject: int) -> None:
    """Whoever holds it can save no more."""
    _row(kind, subject).delete()


def claim(kind: str, subject: int) -> TaskLease | None:
    """None where it is done, has failed or has a live holder, as after a repeated message."""
    task = unattended(_row(kind, subject)).filter(error="").first()
    if task is None:
        return None
    token = take(Task.objects.filter(pk=task.pk, error=""), attempts=F("attempts") + 1)
    return TaskLease(task, token) if token else None


def do_on_worker(kind: str, subject: int, work: Callable[[TaskLease], None]) -> None:
    """A failure is kept in the task's row, for a page to show."""
    if stopping.is_set() or not (lease := claim(kind, subject)):
        return
    if lease.task.attempts >= MAX_ATTEMPTS:
        lease.release(error=GIVEN_UP)
        return
    try:
        with lease.kept_alive():
            work(lease)
    except LeaseLost:
        return
    except (OperationalError, InterfaceError):
        # The database is away or busy. The lease will lapse, and the sweep try again.
        raise
    except Exception as error:
        logger.exception("%s failed", lease.task)
        lease.release(error=cause(error))
    else:
        lease.finish()


def cause(error: Exception) -> str:
    """As much of a failure as a page may show."""
    return str(error) if isinstance(error, InputError) else type(error).__name__


def do_here(kind: str, subject: int, work: Callable[[TaskLease], Result]) -> Result:
    """Needs no worker. It waits for whoever holds the task, and starts over if it is cancelled."""
    while True:
        _add(kind, subject)
        if not (lease := claim(kind, subject)):
            time.sleep(RETRY_SECONDS)
            continue
        try:
            with lease.kept_alive():
                return work(lease)
        except LeaseLost:
            if stopping.is_set():
                raise
        finally:
            lease.finish()


def see_done(kind: str, subject: int, work: Callable[[TaskLease], object]) -> None:
    """For a request that must answer with the result. It works here only if no worker runs."""
    # Inside a transaction, no worker could see the task.
    if worker_is_running() and not connection.in_atomic_block:
        request(kind, subject)
        while (task := find(kind, subject)) and not task.error and worker_is_running():
            time.sleep(RETRY_SECONDS)
        if task is None:
            return
        if task.error:
            raise InputError(task.error)
    do_here(kind, subject, work)


def sweep(overdue: timedelta = OVERDUE) -> None:
    """Queue again the tasks whose holder has died or whose message was lost."""
    for task in lost(Task.objects.filter(error="").exclude(kind__in=Task.URGENT), overdue):
        nudge(DO_TASK, task.kind, task.subject)


def next_urgent() -> Task | None:
    """The oldest, so that a busy study cannot keep another waiting."""
    return unattended(Task.objects.filter(error="", kind__in=Task.URGENT)).order_by("pk").first()


def _add(kind: str, subject: int) -> bool:
    """Reads first, so that asking again and again takes no lock."""
    if _row(kind, subject).filter(error="").exists():
        return False
    _row(kind, subject).exclude(error="").delete()
    Task.objects.bulk_create([Task(kind=kind, subject=subject)], ignore_conflicts=True)
    return True


def _row(kind: str, subject: int) -> QuerySet[Task]:
    return Task.objects.filter(kind=kind, subject=subject)
