"""Running cnstudy's commands on a data folder of their own."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# For what takes long to make, and serves again. Git ignores it.
KEPT = ROOT / ".benchmarks"
# The exit status of a benchmark that ran to its end and missed a target.
MISSED = 3


def cnstudy(folder: Path, *arguments: object) -> str:
    return _python(folder, "-m", "cnstudy", *arguments)


def measured(folder: Path, *arguments: object) -> tuple[float, float, float]:
    """A command's seconds, CPU seconds and most memory in MB.

    A small parent stands between, which keeps our own memory out of the command's figure.
    """
    parent = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    start = time.perf_counter()
    output = _python(folder, "-c", parent, sys.executable, "-m", "cnstudy", *arguments)
    cpu, kilobytes = map(float, output.split()[-2:])
    return time.perf_counter() - start, cpu, kilobytes * 1024 / 10**6


@contextmanager
def cluster(folder: Path) -> Iterator[dict[str, str]]:
    """PostgreSQL, syncing every commit as SQLite does, and Redis. Gives their variables."""
    from tests.agents.runs.servers import Redis, postgres

    with postgres(durable=True) as database, Redis(folder) as queue:
        yield {"DATABASE_URL": database, "REDIS_URL": queue.url}


def verdict(*results: tuple[str, float, str, float]) -> int:
    """Prints each name, value, "at most" or "at least", and target. Returns the exit status."""
    missed = False
    for name, value, bound, target in results:
        met = value <= target if bound == "at most" else value >= target
        missed |= not met
        print(f"{name}: {value:.2f} (target {bound} {target}): {'met' if met else 'MISSED'}")
    return MISSED if missed else 0


def environment_for(folder: Path) -> dict[str, str]:
    unset = dict.fromkeys(("DATABASE_URL", "REDIS_URL", "CNSTUDY_BASE_URL"), "")
    return {**os.environ, **unset, "CNSTUDY_DATA_DIR": str(folder)}


def _python(folder: Path, *arguments: object) -> str:
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment_for(folder), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout
