"""Telling a worker of work, and telling a researcher why none has taken it."""

import logging
from datetime import timedelta

from celery import current_app
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import KombuError

from annotation.models.tasks import Leased, Task
from annotation.signals import worker_wanted
from annotation.worker.lease import OVERDUE, is_held
from annotation.worker.sweep import SWEEP_SECONDS

logger = logging.getLogger(__name__)


def nudge(name: str, *arguments: object) -> None:
    """Tell a worker once the transaction commits. A lost message only delays the work."""

    def send() -> None:
        try:
            current_app.send_task(name, args=list(arguments))
        except (KombuError, OSError) as error:
            logger.warning("Could not queue %s %s; the sweep will: %s", name, arguments, error)

    transaction.on_commit(send)


def worker_is_running() -> bool:
    return any(alive for _, alive in worker_wanted.send(None))


def why_waiting(row: Leased, noun: str) -> str:
    """Empty while somebody works on it, or is about to."""
    if isinstance(row, Task) and row.delay:
        return f"{row.delay} This {noun} is then tried again by itself."
    if is_held(row):
        return ""
    if not worker_is_running():
        return (
            f"No worker is running, so this {noun} cannot go on. Start one with “cnstudy worker” "
            "or “cnstudy serve”. Nothing is lost while it waits."
        )
    if (row.lease_expires_at or row.waiting_since) >= timezone.now() - OVERDUE:
        return ""
    untaken = f"A worker is running but has not taken this {noun} up."
    if isinstance(row, Task):
        return "" if waits_its_turn(row) else f"{untaken} Check its log."
    return (
        f"{untaken} It is busy with other runs, or it cannot reach the queue: check its log, and "
        "that it has the same REDIS_URL."
    )


def waits_its_turn(task: Task) -> bool:
    """For longer than a free worker would take, while others are being worked on."""
    now = timezone.now()
    if is_held(task) or task.waiting_since > now - 2 * timedelta(seconds=SWEEP_SECONDS):
        return False
    return Task.objects.filter(lease_expires_at__gt=now, delay="").exists()
