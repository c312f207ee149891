import logging
import signal
import threading
import time
from typing import Any

from django.core.management import call_command
from django.db import Error, connection

from agents.runs import control
from annotation.management.base import DomainCommand

SWEEP_SECONDS = 10
TIDY_SECONDS = 3600

logger = logging.getLogger(__name__)


class Command(DomainCommand):
    help = "Queue stuck runs again, as workers also do, and delete expired logins."

    def handle(self, *args: Any, **options: Any) -> None:
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        tidy_at = time.monotonic()
        self.note("The scheduler is running.")
        while not stop.is_set():
            try:
                control.sweep()
                if time.monotonic() >= tidy_at:
                    call_command("clearsessions")
                    tidy_at = time.monotonic() + TIDY_SECONDS
            except Error as error:
                logger.warning("The database is away: %s", error)
            finally:
                connection.close()
            stop.wait(SWEEP_SECONDS)
