"""The worker's side of a run. The database is the truth, and a message only a nudge."""

import logging
import threading
from contextlib import suppress
from datetime import timedelta
from typing import Any

from celery import shared_task
from celery.signals import worker_ready, worker_shutdown, worker_shutting_down
from django.db import Error, connection

from agents.runs import control, engine, workers
from agents.runs.lease import claim
from agents.runs.reports.figures import draw_if_done

SWEEP_SECONDS = 5

logger = logging.getLogger(__name__)


@shared_task(name=control.ADVANCE_TASK)
def advance_run(run_id: int) -> None:
    if engine.stopping.is_set():
        return
    lease = claim(run_id)
    if lease and engine.work(lease):
        control.nudge(run_id)
    elif lease and not engine.stopping.is_set():
        draw_if_done(run_id)


@worker_ready.connect
def start_sweeping(**_: Any) -> None:
    threading.Thread(target=_keep_sweeping, name="cnstudy-sweep", daemon=True).start()


@worker_shutting_down.connect
def stop_calling(**_: Any) -> None:
    engine.stopping.set()


@worker_shutdown.connect
def sign_off(**_: Any) -> None:
    with suppress(Error):
        workers.sign_off()


def _keep_sweeping() -> None:
    overdue = timedelta(0)
    while not engine.stopping.is_set():
        try:
            workers.report_in()
            control.sweep(overdue)
        except Error as error:
            logger.warning("Could not look for stuck runs: %s", error)
        finally:
            connection.close()
        overdue = control.OVERDUE
        engine.stopping.wait(SWEEP_SECONDS)
