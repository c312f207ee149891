"""What a worker does for studies. `annotation.worker` says how."""

import threading
from datetime import timedelta
from typing import Any

from celery import shared_task
from celery.signals import worker_ready, worker_shutdown, worker_shutting_down

from annotation.adaptive.refitting import refit_if_needed, request_due_refits
from annotation.batches.discarding import discard
from annotation.batches.staging import request_lost_discards
from annotation.imports.large import life_cycle as large_imports
from annotation.imports.large.importing import import_upload
from annotation.models import Task
from annotation.reports.building import build_for_page, load_libraries
from annotation.reports.kept_files.orders import delete_old_files, make_file
from annotation.studies.allocating.marks import request_lost_allocations
from annotation.studies.allocating.work import allocate_marked
from annotation.studies.changes import take_out_of_queues
from annotation.worker import tasks
from annotation.worker.pools import LOW_PRIORITY, Pool
from annotation.worker.sweep import in_every_sweep, keep_sweeping, stopping, surviving

WORK = {
    Task.REPORT: build_for_page,
    Task.FILE: make_file,
    Task.REFIT: refit_if_needed,
    Task.DISCARD: discard,
    Task.ALLOCATE: allocate_marked,
    Task.WITHDRAW: take_out_of_queues,
    Task.IMPORT: import_upload,
}
# What each sweep looks for in the database and the data folder.
CHORES = (
    request_due_refits,
    request_lost_discards,
    request_lost_allocations,
    large_imports.tidy,
    delete_old_files,
)


def _work_of(*kinds: str) -> dict[str, Any]:
    return {kind: WORK[kind] for kind in kinds}


REPORTS = Pool(
    _work_of(Task.REPORT, Task.FILE),
    size=3,
    most_of_a_kind=2,
    niceness=LOW_PRIORITY,
    warm_up=load_libraries,
)
# The others hold the write lock at times, so a low priority would keep annotators waiting.
REFITS = Pool(_work_of(Task.REFIT), rests=True)
# One at a time, since two would fill each other's rests between batches.
WRITES = Pool(_work_of(*set(WORK) - {*REPORTS.work, *REFITS.work}), gives_way=(Task.DISCARD,))
POOLS = REFITS, WRITES, REPORTS


def do_task(kind: str, subject: int) -> None:
    """As a worker would, but in this thread."""
    tasks.do_on_worker(kind, subject, WORK[kind])


@shared_task(name=tasks.DO_TASK)
def look_for_work(*_: object) -> None:
    """Returns at once, so that no task keeps a run from Celery's threads."""
    with surviving():
        for pool in POOLS:
            pool.look_for_work()


@worker_ready.connect
def start_sweeping(**_: Any) -> None:
    threading.Thread(target=keep_sweeping, name="cnstudy-sweep", daemon=True).start()


@worker_shutting_down.connect
def stop_working(**_: Any) -> None:
    stopping.set()


@worker_shutdown.connect
def end_children(**_: Any) -> None:
    for pool in POOLS:
        pool.end_idle_children()


@in_every_sweep
def sweep_tasks(overdue: timedelta) -> None:
    """Needs no message, which would wait while runs fill Celery's threads."""
    for chore in CHORES:
        with surviving():
            chore()
    for pool in POOLS:
        pool.look_for_work()
        pool.tidy()
