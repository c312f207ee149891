"""Telling a worker of work, and telling a researcher why none has taken it."""

import logging

from celery import current_app
from django.db import transaction
from django.utils import timezone
from kombu.exceptions import KombuError

from annotation.models.tasks import Leased, Task
from annotation.signals import worker_wanted
from annotation.worker.lease import OVERDUE, is_held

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
    if (row.lease_expires_at or row.waiting_since) < timezone.now() - OVERDUE:
        return (
            f"A worker is running but has not taken this {noun} up. It is busy with other runs or "
            "reports, or it cannot reach the queue: check its log, and that it has the same "
            "REDIS_URL."
        )
    return ""
