"""Whether any worker is running."""

import os
import socket
from datetime import timedelta

from django.utils import timezone

from agents.models import Run, Worker
from agents.runs.control import lacks_worker

SILENCE = timedelta(seconds=20)


def report_in() -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=_name(), defaults={"seen_at": now})
    Worker.objects.filter(seen_at__lt=now - SILENCE).delete()


def sign_off() -> None:
    Worker.objects.filter(name=_name()).delete()


def no_worker_alive() -> bool:
    return not Worker.objects.filter(seen_at__gte=timezone.now() - SILENCE).exists()


def why_waiting(run: Run) -> str:
    """Empty unless a run that should be going has nobody working on it."""
    now = timezone.now()
    if run.status not in Run.ACTIVE or (run.lease_expires_at and run.lease_expires_at > now):
        return ""
    if no_worker_alive():
        return (
            "No worker is running, so this run cannot go on. Start one with `cnstudy worker` or "
            "`cnstudy serve`. Nothing is lost while it waits."
        )
    if lacks_worker(run):
        return (
            "A worker is running but has not taken this run up. It is busy with other runs, or "
            "it cannot reach the queue: check its log, and that it has the same REDIS_URL."
        )
    return ""


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
