"""How many processes, threads and connections the web server has."""

import os
import resource
from argparse import ArgumentTypeError

from annotation.errors import InputError
from annotation.limits import Limit

PROCESSES, THREADS = Limit(1, 32), Limit(1, 64)
MOST_CONNECTIONS = 1000
# Its socket, and a file each for a large request and a large response.
FILES_A_CONNECTION = 3
# Those past the limit, which are let in only to be told so. Any more wait in the system's queue.
SPARE_CONNECTIONS = 50
OTHER_FILES = 100


def processes() -> int:
    # Two, so that one answers while the other restarts. Four, of 8 threads each, leave workers two
    # thirds of PostgreSQL's 100 connections.
    return _setting("CNSTUDY_WEB_PROCESSES", PROCESSES, default=min(max(usable_cores(), 2), 4))


def threads() -> int:
    return _setting("CNSTUDY_WEB_THREADS", THREADS, default=8)


def usable_cores() -> int:
    # macOS cannot confine a process to some cores.
    confined = getattr(os, "sched_getaffinity", None)
    return len(confined(0)) if confined else os.cpu_count() or 1


def make_room_for_connections() -> int:
    """Raise this process's limit of open files, and say how many connections then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # A thread's SQLite connection has three files.
    others = OTHER_FILES + SPARE_CONNECTIONS + 3 * threads()
    files = MOST_CONNECTIONS * FILES_A_CONNECTION + others
    if hard != resource.RLIM_INFINITY:
        files = min(files, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max((files - others) // FILES_A_CONNECTION, threads())


def _setting(name: str, limit: Limit, default: int) -> int:
    typed = os.environ.get(name, "").strip() or str(default)
    try:
        return limit(typed)
    except ArgumentTypeError:
        raise InputError(
            f"{name} is {typed!r}. Set it to {limit}, or leave it unset for {default}."
        ) from None
