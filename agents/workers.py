"""Whether any worker is running."""

import os
import socket
from datetime import timedelta

from django.utils import timezone

from agents.models import Run, Worker
from annotation.worker import messages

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
    return messages.why_waiting(run, "run") if run.status in Run.ACTIVE else ""


def _name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
