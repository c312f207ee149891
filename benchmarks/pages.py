"""Time the admin's pages and the API's lists in a lab of 500 annotators and a million judgments.

    python -m benchmarks.pages [--folder FOLDER] [--only TEXT] [--queries]

The judgments are simulated. The lab is built on SQLite the first time, and kept for later runs:
delete its folder to build it again. Pages are found by following links, as a topic's owner and as
a superuser. Each is requested in this process, so its time has no network or browser in it.
"""

import argparse
import os
import shutil
import sys
import time
from pathlib import Path

import django
from django.core.management import call_command

from benchmarks.scratch import KEPT, MISSED, environment_for


def open_lab(folder: Path, sizes: dict[str, int]) -> None:
    folder /= "-".join(map(str, sizes.values()))
    finished = folder / "built"
    if not finished.exists():
        shutil.rmtree(folder, ignore_errors=True)
    os.environ.update(environment_for(folder), DJANGO_SETTINGS_MODULE="cnstudy.settings")
    django.setup()
    call_command("migrate", verbosity=0)
    if not finished.exists():
        from benchmarks.large_lab import build_lab

        print(f"Building the lab in {folder}", flush=True)
        started = time.perf_counter()
        build_lab(**sizes)
        finished.touch()
        print(f"Built in {time.perf_counter() - started:.0f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=KEPT / "labs")
    parser.add_argument("--annotators", type=int, default=500)
    parser.add_argument("--judgments", type=int, default=1_000_000, help="at least")
    parser.add_argument("--claims", type=int, default=3, help="of 130 texts each")
    parser.add_argument("--generators", type=int, default=60, help="of the rehearsal refinement")
    parser.add_argument("--only", default="", help="time only addresses that hold this text")
    parser.add_argument("--queries", action="store_true", help="print each page's slow queries")
    parser.add_argument(
        "--keep-report", action="store_true", help="use the last run's report, if it is current"
    )
    options = parser.parse_args()
    names = "annotators", "judgments", "claims", "generators"
    open_lab(options.folder, {name: getattr(options, name) for name in names})

    from benchmarks.page_timing import time_everything

    return 0 if time_everything(options.only, options.queries, options.keep_report) else MISSED


if __name__ == "__main__":
    sys.exit(main())
