"""Which of `serve`'s processes have stopped by themselves, for Home to say.

The supervisor tells each web process through a pipe, which needs neither disk nor database.
"""

import json
import math
import signal
import threading
import time
from typing import NamedTuple

WORKER, WEB = "worker", "web process"
REMEMBERED_SECONDS = 24 * 3600


class Restart(NamedTuple):
    """The latest time that a process of one name stopped."""

    name: str
    at: float
    # As subprocess gives it: below zero for a signal.
    status: int
    # With those before it, back to the last day without one.
    times: int
    restart_at: float

    @property
    def seconds_to_go(self) -> int:
        return max(math.ceil(self.restart_at - time.time()), 0)


_news: list[Restart] = []


def recent() -> list[Restart]:
    """Empty in a process that `serve` did not start."""
    return [restart for restart in _news if is_recent(restart)]


def worker_on_its_way() -> bool:
    """Whether it waits to restart, or has hardly had time to report in."""
    return any(each.name == WORKER and time.time() < each.restart_at + 60 for each in _news)


def is_recent(restart: Restart) -> bool:
    return time.time() - restart.at < REMEMBERED_SECONDS


def ending(status: int) -> str:
    """How a process ended, to follow its name."""
    if status == -signal.SIGKILL:
        return "was killed"
    if status in (0, -signal.SIGTERM, -signal.SIGINT):
        return "was told to stop by another program"
    if status < 0:
        return f"crashed ({signal.strsignal(-status)})"
    return f"stopped with an error (status {status})"


def as_news(restarts: list[Restart]) -> bytes:
    return json.dumps(restarts).encode() + b"\n"


def listen_for_news(descriptor: int) -> None:
    def listen() -> None:
        with open(descriptor, "rb", closefd=False) as pipe:
            for line in pipe:
                _news[:] = [Restart(*fields) for fields in json.loads(line)]

    threading.Thread(target=listen, name="cnstudy-news", daemon=True).start()
