"""Time an import of 100,000 simulated judgments, and weigh an export of a million.

    python -m benchmarks.files [--imported 100000] [--exported 1000000]

Each is the real command in a process of its own, on a new SQLite database, start-up included.
"""

import argparse
import csv
import random
import sqlite3
import sys
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.scratch import MISSED, cnstudy, measured

TEXTS, CLAIMS, PAIRS_EACH = 1000, 3, 667


def write_judgments(path: Path, rows: int) -> None:
    rng = random.Random(0)
    seen = set()
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(
            ["annotator", "claim", "left", "right", "kpi", "left_chosen", "seconds", "submitted_at"]
        )
        written = 0
        while written < rows:
            annotator, claim = len(seen) // PAIRS_EACH, rng.randrange(CLAIMS)
            left, right = rng.sample(range(TEXTS), 2)
            if (key := (annotator, claim, min(left, right), max(left, right))) in seen:
                continue
            seen.add(key)
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(1_700_000_000 + len(seen)))
            timing = round(rng.uniform(3, 60), 1), when
            for kpi in range(1, min(3, rows - written) + 1):
                table.writerow([annotator, claim, left, right, kpi, rng.randrange(2), *timing])
                written += 1


def timed_import(folder: Path, rows: int) -> float:
    """Prints too the longest that another writer, such as an annotator, had to wait."""
    cnstudy(folder, "migrate")
    write_judgments(folder / "in.csv", rows)
    finished, waits = threading.Event(), [0.0]

    def keep_writing() -> None:
        database = sqlite3.connect(folder / "cnstudy.sqlite3", timeout=600)
        while not finished.wait(0.1):
            start = time.perf_counter()
            database.executescript("BEGIN IMMEDIATE; COMMIT")
            waits.append(time.perf_counter() - start)

    writer = threading.Thread(target=keep_writing, daemon=True)
    writer.start()
    seconds, _, megabytes = measured(folder, "import_judgments", folder / "in.csv", "--study", "s")
    finished.set()
    writer.join()
    print(f"Import of {rows:,}: {seconds:.1f} s, {megabytes:.0f} MB; held {max(waits):.1f} s")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imported", type=int, default=100_000)
    parser.add_argument("--exported", type=int, default=1_000_000)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        import_seconds = timed_import(small, sizes.imported)
        timed_import(large, sizes.exported)
        seconds, _, megabytes = measured(
            large, "export_judgments", "s", "--output", large / "out.csv"
        )
        with (large / "out.csv").open() as exported:
            if (rows := sum(1 for _ in exported) - 1) != sizes.exported:
                raise SystemExit(f"The export has {rows:,} rows.")
    print(f"Export of {sizes.exported:,}: {seconds:.1f} s, {megabytes:.0f} MB")
    met = {"Import under 10 s": import_seconds < 10, "Export under 200 MB": megabytes < 200}
    for target, holds in met.items():
        print(f"{target}: {'met' if holds else 'MISSED'}")
    return 0 if all(met.values()) else MISSED


if __name__ == "__main__":
    sys.exit(main())
