"""The real `cnstudy` command, run as a user would run it, on a data folder of its own."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager

from tests.requirements import require


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)
    return result


def _processes():
    require(shutil.which("ps"), "ps is not installed")
    listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = (line.split(maxsplit=3) for line in listing.splitlines())
    return [(int(pid), int(parent), *rest) for pid, parent, *rest in rows]


def children_of(pid, running=""):
    """With their own children, unless only those `running` a command are asked for."""
    rows = _processes()
    direct = [child for child, parent, _, command in rows if parent == pid and running in command]
    return direct + [child for child, parent, *_ in rows if parent in direct and not running]


def alive(pids):
    return [pid for pid, _, state, _ in _processes() if pid in pids and not state.startswith("Z")]


class Site:
    def __init__(self, folder, **environment):
        self.folder = folder
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name not in ("DATABASE_URL", "REDIS_URL", "DJANGO_SETTINGS_MODULE")
        }
        self.environment = inherited | {"CNSTUDY_DATA_DIR": str(folder / "data"), **environment}
        self.sqlite_file = folder / "data" / "cnstudy.sqlite3"

    def run(self, *arguments, check=True):
        result = subprocess.run(
            self._command(arguments), env=self.environment, capture_output=True, text=True
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert not (check and result.returncode), result.stderr
        return result

    @contextmanager
    def started(self, *arguments):
        """A long-running command, in a process group of its own as in a terminal."""
        log = self.folder / f"{arguments[0]}-{time.time_ns()}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                self._command(arguments),
                env=self.environment,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        running = Running(process, log)
        try:
            yield running
        finally:
            running.press_ctrl_c()
            print(running.output())

    def execute(self, sql):
        with closing(sqlite3.connect(self.sqlite_file, timeout=30)) as database, database:
            return database.execute(sql).fetchall()

    def wait_for_run(self, run_id):
        at_rest = f"id = {run_id} AND status NOT IN ('queued', 'running')"
        wait_for(lambda: self.execute(f"SELECT id FROM agents_run WHERE {at_rest}"))

    def _command(self, arguments):
        return [sys.executable, "-m", "cnstudy", *map(str, arguments)]


class Running:
    def __init__(self, process, log):
        self.process = process
        self.output = log.read_text

    def find(self, pattern):
        def printed():
            assert self.process.poll() is None, self.output()
            return re.search(pattern, self.output())

        return wait_for(printed)[1]

    def press_ctrl_c(self):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(60)
