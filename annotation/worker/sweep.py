"""A worker's one thread that looks in the database for work."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connection

from annotation.outages.causes import in_one_line, outage_of
from annotation.worker.lease import OVERDUE

SWEEP_SECONDS = 2

# Told how long work may wait before its message counts as lost. It must be quick.
Chore = Callable[[timedelta], None]

logger = logging.getLogger(__name__)

# Set when this process is asked to stop. What is in flight ends and is saved; nothing new starts.
stopping = threading.Event()
_chores: list[Chore] = []


def in_every_sweep(chore: Chore) -> Chore:
    _chores.append(chore)
    return chore


def keep_sweeping() -> None:
    # Whatever waited for this worker to start has waited long enough.
    overdue = timedelta(0)
    while not stopping.is_set():
        for chore in _chores:
            with surviving():
                chore(overdue)
        connection.close()
        overdue = OVERDUE
        stopping.wait(SWEEP_SECONDS)


@contextmanager
def surviving() -> Iterator[None]:
    """For a thread that has nobody to raise to. The next sweep tries again."""
    try:
        yield
    except Exception as error:
        if outage_of(error):
            logger.warning("%s", in_one_line(error))
        else:
            logger.exception("Work in the background failed")
