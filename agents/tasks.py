"""The worker's side of a run. The database is the truth, and a message only a nudge."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from celery import shared_task
from celery.signals import worker_shutdown
from django.db import Error

from agents import workers
from agents.runs import control, engine
from agents.runs.lease import claim, unattended_runs
from agents.runs.reports.kept import draw_if_done
from annotation.outages.recovery import watch
from annotation.worker.sweep import in_every_sweep, stopping


@shared_task(name=control.ADVANCE_TASK)
def advance_run(run_id: int) -> None:
    if stopping.is_set() or not watch.is_settled():
        return
    lease = claim(run_id)
    if lease is None:
        if unattended_runs().filter(pk=run_id).exists():
            engine.keep_paid(run_id)
    elif engine.work(lease):
        control.nudge(run_id)
    elif not stopping.is_set():
        draw_if_done(run_id)


@in_every_sweep
def sweep_runs(overdue: timedelta) -> None:
    if watch.look():
        workers.report_in()
        control.sweep(overdue)


@worker_shutdown.connect
def sign_off(**_: Any) -> None:
    with suppress(Error):
        workers.sign_off()
