"""What a worker does for studies. `annotation.worker` says how."""

import threading
import time
from datetime import timedelta
from typing import Any

from celery import shared_task
from celery.signals import worker_ready, worker_shutting_down
from django.db import connection

from annotation.adaptive.refitting import refit_if_needed, request_due_refits
from annotation.batches.discarding import discard
from annotation.models import Task
from annotation.reports.building import build_for_page
from annotation.worker import tasks
from annotation.worker.sweep import in_every_sweep, keep_sweeping, stopping, surviving

WORK = {
    Task.REPORT: build_for_page,
    Task.REFIT: refit_if_needed,
    Task.DISCARD: discard,
}

_urgent_work = threading.Lock()


@shared_task(name=tasks.DO_TASK)
def do_task(kind: str, subject: int) -> None:
    tasks.do_on_worker(kind, subject, WORK[kind])


@worker_ready.connect
def start_sweeping(**_: Any) -> None:
    threading.Thread(target=keep_sweeping, name="cnstudy-sweep", daemon=True).start()


@worker_shutting_down.connect
def stop_working(**_: Any) -> None:
    stopping.set()


@in_every_sweep
def sweep_tasks(overdue: timedelta) -> None:
    tasks.sweep(overdue)
    request_due_refits()
    if tasks.next_urgent() and _urgent_work.acquire(blocking=False):
        # Beside Celery's threads, all of which runs and reports can fill for minutes.
        threading.Thread(target=_do_urgent_tasks, name="cnstudy-urgent", daemon=False).start()


def _do_urgent_tasks() -> None:
    with surviving():
        while not stopping.is_set() and (task := tasks.next_urgent()):
            started = time.monotonic()
            tasks.do_on_worker(task.kind, task.subject, WORK[task.kind])
            # Resting as long as it worked leaves the machine to the annotators.
            stopping.wait(time.monotonic() - started)
    _urgent_work.release()
    connection.close()
