"""Time a report's page on a real server, beside that of an earlier commit.

    python -m benchmarks.report_page FILE [--before 5ef83f7] [--turns 3]

FILE holds judgments, such as the paper's pilot data. Each turn starts `cnstudy serve` afresh with
no stored report, asks for the page, and follows its progress as a browser would. The clock runs
from that first request, by when today's worker has begun to load the libraries. CPU time is that
of the web server, the worker and their children together, as Linux counts it.
"""

import argparse
import html
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import numpy as np

from benchmarks.scratch import MISSED, ROOT, environment_for

PAGE = "/admin/annotation/study/1/report/"
POLL_SECONDS = 0.5
# For the worker to start, which no reader waits for.
SETTLING_SECONDS = 6
LOG_IN = """
from django.conf import settings
from django.contrib.auth import get_user_model
from django.test import Client
client = Client()
client.force_login(get_user_model().objects.create_superuser("reader"))
print(client.cookies[settings.SESSION_COOKIE_NAME].output(attrs=["none"], header="").strip())
"""


class Lab:
    """The judgments, imported and served by the code in `source`."""

    def __init__(self, source: Path, folder: Path, judgments: Path) -> None:
        self._source, self._folder = source, folder
        self._environment = environment_for(folder) | {"PYTHONPATH": str(source)}
        self._run("migrate")
        self._run("import_judgments", str(judgments), "--study", "pilot")
        self._cookie = self._run("shell", "-c", LOG_IN).splitlines()[-1]

    def read_report(self) -> list[np.ndarray]:
        """Wall and CPU seconds until the opening, if it has one, and until the whole report."""
        shutil.rmtree(self._folder / "reports", ignore_errors=True)
        with self._served() as (site, session):
            start, marks = _clocks(session), []
            page = self._get(site, PAGE)
            while True:
                if not marks and 'class="answer"' in page and 'role="img"' in page:
                    marks.append(_clocks(session) - start)
                if "report.zip" in page:
                    return [*marks, _clocks(session) - start]
                if not (poll := re.search(r'id="report-progress" hx-get="([^"]+)"', page)):
                    sys.exit(f"The page shows neither a report nor progress:\n{page}")
                time.sleep(POLL_SECONDS)
                page = self._get(site, html.unescape(poll[1]))

    def _get(self, site: HTTPConnection, path: str) -> str:
        site.request("GET", path, headers={"Cookie": self._cookie})
        with site.getresponse() as response:
            page = response.read().decode()
        refresh = re.search(r'hx-get="([^"]+)" hx-trigger="load" hx-select', page)
        onward = response.headers["HX-Redirect"] or (refresh and html.unescape(refresh[1]))
        return self._get(site, onward) if onward else page

    @contextmanager
    def _served(self) -> Iterator[tuple[HTTPConnection, int]]:
        with subprocess.Popen(
            [sys.executable, "-m", "cnstudy", "serve", "--port", "0"],
            cwd=self._source,
            env=self._environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        ) as server:
            try:
                found = (re.search(r"http://127\.0\.0\.1:(\d+)", line) for line in server.stdout)
                port = int(next(filter(None, found))[1])
                time.sleep(SETTLING_SECONDS)
                with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as site:
                    # A researcher has seen some page before the report.
                    self._get(site, "/admin/")
                    yield site, server.pid
            finally:
                os.killpg(server.pid, signal.SIGINT)
                server.communicate()

    def _run(self, *arguments: str) -> str:
        command = [sys.executable, "-m", "cnstudy", *arguments]
        done = subprocess.run(
            command, cwd=self._source, env=self._environment, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout


def _clocks(server: int) -> np.ndarray:
    """The time, and the CPU seconds of that process and all below it, living or ended."""
    processes = {}
    for file in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = file.read_text().rpartition(")")[2].split()
            processes[int(file.parent.name)] = int(fields[1]), sum(map(int, fields[11:15]))
    family = [server]
    for member in family:
        family += [pid for pid, (parent, _) in processes.items() if parent == member]
    ticks = sum(processes[pid][1] for pid in family)
    return np.array([time.perf_counter(), ticks / os.sysconf("SC_CLK_TCK")])


def _source_at(commit: str, folder: Path) -> Path:
    folder.mkdir()
    files = subprocess.run(["git", "archive", commit], cwd=ROOT, stdout=subprocess.PIPE)
    if files.returncode:
        sys.exit(f"This checkout lacks the commit {commit}. Fetch its whole history.")
    subprocess.run(["tar", "-x", "-C", folder], input=files.stdout, check=True)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--before", default="5ef83f7", help="the commit to compare with")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, judgments = Path(name), options.file.resolve()
        earlier = Lab(_source_at(options.before, scratch / "source"), scratch / "old", judgments)
        today = Lab(ROOT, scratch / "new", judgments)
        turns = [[earlier.read_report()[-1], *today.read_report()] for _ in range(options.turns)]
    if any(len(turn) < 3 for turn in turns):
        sys.exit("Today's report showed no answer with a figure.")
    before, opening, whole = np.median(turns, axis=0)
    print(f"Seconds from asking for the page, the median of {options.turns}:")
    print(f"The full report at {options.before}: {before[0]:.1f} ({before[1]:.1f} CPU)")
    met = True
    for what, seconds, target in (("opening view", opening, 0.25), ("full report", whole, 1)):
        wall, cpu = seconds / before
        print(
            f"Today's {what}: {seconds[0]:.1f} ({seconds[1]:.1f} CPU), or {wall:.2f} of that "
            f"({cpu:.2f} CPU). Target: at most {target}"
        )
        met &= bool(wall <= target)
    return 0 if met else MISSED


if __name__ == "__main__":
    sys.exit(main())
