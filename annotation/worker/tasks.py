"""Asking for a task, and doing it: on a worker, or here while the caller waits."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any, TypeVar

from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotation.errors import Crowded, InputError
from annotation.models import Task
from annotation.outages.causes import ReportedOutage, in_one_line, outage_of
from annotation.worker.lease import (
    BaseLease,
    LeaseLost,
    is_held,
    on_own_connection,
    revoked,
    take,
    unattended,
)
from annotation.worker.messages import nudge, worker_is_running
from annotation.worker.sweep import stopping

DO_TASK = "annotation.do_task"
# A task that is too large for the machine must not bring down every worker that starts.
MAX_ATTEMPTS = 3
GIVEN_UP = (
    f"The work was cut short {MAX_ATTEMPTS} times. Check that the worker has enough memory "
    "and disk space, and can reach the database."
)
RETRY_SECONDS = 0.1
# Half of a web process's usual threads. The others are for annotators.
MAX_WAITING = 4
AFTER_OUTAGE = timedelta(seconds=15)

Result = TypeVar("Result")

logger = logging.getLogger(__name__)

_waiting_places = threading.Semaphore(MAX_WAITING)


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

    def put_off(self, reason: str) -> None:
        """Nobody can claim it for a while, and this attempt does not count."""
        later = {"lease_expires_at": timezone.now() + AFTER_OUTAGE}
        self._held().update(**(revoked() | later), attempts=0, delay=reason)

    def finish(self) -> None:
        self._held().delete()

    def _held(self) -> QuerySet[Task]:
        return Task.objects.filter(pk=self.task.pk, lease_token=self.token)


def find(kind: str, subject: int) -> Task | None:
    return _row(kind, subject).first()


def request(kind: str, subject: int, **details: Any) -> None:
    """Have a worker do it, unless that is asked for already. A failed one is tried afresh."""
    # A worker finds refits in its own sweep.
    if _add(kind, subject, details) and kind != Task.REFIT:
        nudge(DO_TASK, kind, subject)


def cancel(kind: str, subject: int) -> None:
    """Whoever holds it can save no more."""
    _row(kind, subject).delete()


def claim(kind: str, subject: int) -> TaskLease | None:
    """None where it is done, has failed or has a live holder, as after a repeated message."""
    task = unattended(_row(kind, subject)).filter(error="").first()
    if task is None:
        return None
    token = take(Task.objects.filter(pk=task.pk, error=""), attempts=F("attempts") + 1, delay="")
    return TaskLease(task, token) if token else None


def claim_attempt(kind: str, subject: int) -> TaskLease | None:
    """A worker's claim. It gives up a task whose attempts have all been cut short."""
    lease = None if stopping.is_set() else claim(kind, subject)
    if lease and lease.task.attempts >= MAX_ATTEMPTS:
        lease.release(error=GIVEN_UP)
        return None
    return lease


def do_on_worker(kind: str, subject: int, work: Callable[[TaskLease], object]) -> None:
    """What a worker and its child do between them, all in this thread."""
    if lease := claim_attempt(kind, subject):
        with lease.kept_alive():
            carry_out(lease, work)


def carry_out(lease: TaskLease, work: Callable[[TaskLease], object]) -> None:
    """A failure is kept in the task's row, for a page to show."""
    try:
        work(lease)
    except LeaseLost:
        return
    except Exception as error:
        if outage := outage_of(error):
            logger.warning("%s will be tried again. %s", lease.task, in_one_line(error))
            on_own_connection(partial(lease.put_off, str(outage)))
        else:
            trace = not isinstance(error, InputError)
            logger.error("%s failed: %s", lease.task, cause(error), exc_info=trace)
            on_own_connection(partial(lease.release, error=cause(error)))
    else:
        lease.finish()


def cause(error: Exception) -> str:
    """As much of a failure as a page may show."""
    return str(error) if isinstance(error, InputError) else type(error).__name__


def do_here(kind: str, subject: int, work: Callable[[TaskLease], Result], **details: Any) -> Result:
    """Needs no worker. It waits for whoever holds the task, and starts over if it is cancelled."""
    while True:
        lease = None
        if not ((task := find(kind, subject)) and is_held(task)):
            # In one step, or a worker would take it first.
            with transaction.atomic():
                _add(kind, subject, details)
                lease = claim(kind, subject)
        if not lease:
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


def can_hand_over() -> bool:
    # Inside a transaction, no worker could see the task.
    return not connection.in_atomic_block and worker_is_running()


@contextmanager
def waiting() -> Iterator[None]:
    """For a request that only reads, and holds a web thread while it waits for a worker."""
    if not _waiting_places.acquire(blocking=False):
        raise Crowded(
            "Too many requests are waiting for reports and files. "
            f"Try again in {Crowded.retry_seconds} seconds, with at most {MAX_WAITING} at once."
        )
    try:
        yield
    finally:
        _waiting_places.release()


def see_done(kind: str, subject: int, work: Callable[[TaskLease], object], **details: Any) -> None:
    """For a request that must answer with the result. It works here only if no worker runs."""
    if can_hand_over():
        request(kind, subject, **details)
        while (task := find(kind, subject)) and not task.error and worker_is_running():
            if task.delay:
                # Whoever is told that it failed must not find it done later.
                cancel(kind, subject)
                raise ReportedOutage(task.delay)
            time.sleep(RETRY_SECONDS)
        if task is None:
            return
        if task.error.isidentifier() or task.error == GIVEN_UP:
            # `cause` kept only a fault's name. It is not the caller's mistake.
            raise RuntimeError(f"{task} failed on the worker: {task.error}")
        if task.error:
            raise InputError(task.error)
    do_here(kind, subject, work, **details)


def _add(kind: str, subject: int, details: dict[str, Any]) -> bool:
    """Reads first, so that asking again and again takes no lock."""
    if _row(kind, subject).filter(error="").exists():
        return False
    _row(kind, subject).exclude(error="").delete()
    Task.objects.bulk_create(
        [Task(kind=kind, subject=subject, details=details)], ignore_conflicts=True
    )
    return True


def _row(kind: str, subject: int) -> QuerySet[Task]:
    return Task.objects.filter(kind=kind, subject=subject)
