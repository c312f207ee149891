"""Time `make demo` from a fresh clone to the first pair served, and then on later starts.

    python -m benchmarks.demo_start [--no-clone] [--starts 3]

The clone is of the last commit, and installs with pip's cache as it stands: if that lacks the
packages, the time includes their download. The clock stops once an annotator who follows the
printed link has consented and has a pair on screen.
"""

import argparse
import os
import re
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from benchmarks.scratch import MISSED, ROOT, environment_for

FRESH_SECONDS, LATER_SECONDS = 90, 5
# These would lead the clone back to this checkout, or hand it the arguments of `make bench`.
NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "MAKEFLAGS", "MFLAGS", "MAKELEVEL", "ARGS")


def first_pair(command: list[str], checkout: Path, environment: dict[str, str]) -> float:
    """Seconds from the command to a pair. The demo is then stopped."""
    start = time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=checkout,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as demo:
        printed = ""
        for line in demo.stdout:
            printed += line
            if link := re.search(r"http://127\.0\.0\.1:\d+/judge/\S+", line):
                break
        else:
            raise SystemExit(f"The demo ended without an annotator's link:\n{printed}")
        try:
            _reach_pair(link[0])
            return time.perf_counter() - start
        finally:
            os.killpg(demo.pid, signal.SIGINT)
            demo.communicate()


def _reach_pair(link: str) -> None:
    browser = build_opener(ProxyHandler({}))
    page = browser.open(link, timeout=60).read().decode()
    if 'name="consent"' in page:
        page = browser.open(link, b"consent=yes", timeout=60).read().decode()
    if "Reply A" not in page:
        raise SystemExit(f"The annotator's link shows no pair:\n{page}")


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-clone", action="store_true", help="use this installation instead")
    parser.add_argument("--starts", type=int, default=3, help="how many later starts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        environment = environment_for(Path(scratch, "data"))
        checkout, command = ROOT, [sys.executable, "-m", "cnstudy", "demo", "--port", "0"]
        start = time.perf_counter()
        if not options.no_clone:
            checkout, command = Path(scratch, "clone"), ["make", "demo", "ARGS=--port 0"]
            environment = {k: v for k, v in environment.items() if k not in NOT_INHERITED}
            subprocess.run(["git", "clone", "--quiet", ROOT, checkout], check=True)
        fresh = time.perf_counter() - start + first_pair(command, checkout, environment)
        cpu = _cpu_seconds()
        what = "An empty data folder" if options.no_clone else "A fresh clone"
        target = "" if options.no_clone else f" Target: {FRESH_SECONDS} s."
        print(f"{what} to the first pair: {fresh:.1f} s ({cpu:.0f} CPU s).{target}", flush=True)
        later = [first_pair(command, checkout, environment) for _ in range(options.starts)]
    print(
        f"A later start: {median(later):.1f} s, the median of {len(later)} (at worst "
        f"{max(later):.1f} s; {(_cpu_seconds() - cpu) / len(later):.1f} CPU s each, stopping "
        f"included). Target: {LATER_SECONDS} s."
    )
    met = median(later) < LATER_SECONDS and (options.no_clone or fresh < FRESH_SECONDS)
    return 0 if met else MISSED


if __name__ == "__main__":
    sys.exit(main())
