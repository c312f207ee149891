"""Time an import of 100,000 simulated judgments, and weigh an export of a million.

    python -m benchmarks.files [--imported 100000] [--exported 1000000] [--material 1000000]

It also imports `--material` texts and posts, and as many texts as one file may attach to a topic's
claims or complete. Beside each import, it times how long another writer has to wait.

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
from collections.abc import Iterable
from pathlib import Path

from benchmarks.scratch import MISSED, cnstudy, measured

TEXTS, CLAIMS, PAIRS_EACH = 1000, 3, 667
# The limits in docs/files.md.
ATTACHED, COMPLETED = 50_000, 25_000
WORDS = [f"{start}{end}" for start in ("mo", "fiel", "win", "tur") for end in "adent"]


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


def write_rows(path: Path, header: str, rows: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(f"{line}\n" for line in (header, *rows))


def material_waits(folder: Path, rows: int) -> list[float]:
    rng, file = random.Random(0), folder / "in.csv"

    def sentence() -> str:
        return " ".join(rng.choices(WORDS, k=30))

    def wait(what: str, kind: str, *flags: str) -> float:
        return timed_import(folder, what, f"import_{kind}", "--topic", "t", *flags)[1]

    cnstudy(folder, "migrate")
    write_rows(file, "author,text", (f"user{n % 50_000},{sentence()}" for n in range(rows)))
    waits = [wait(f"{rows:,} posts", "posts")]
    write_rows(file, "claim,text", (f"Claim no. {n // 100},{sentence()}" for n in range(rows)))
    waits.append(wait(f"{rows:,} texts", "texts", "--topic", "new"))
    attached, completed = min(rows, ATTACHED), min(rows, COMPLETED)
    write_rows(file, "id,claim", (f"{n},{sentence()}" for n in range(1000)))
    cnstudy(folder, "import_claims", file, "--topic", "t")
    texts = [f"{n % 1000},{n},{sentence()}" for n in range(attached)]
    write_rows(file, "claim,id,text", texts)
    waits.append(wait(f"{attached:,} texts of stored claims", "texts"))
    write_rows(file, "claim,id,text,condition", (f"{text},human" for text in texts[:completed]))
    return [*waits, wait(f"labels for {completed:,} stored texts", "texts")]


def timed_judgments(folder: Path, rows: int) -> tuple[float, float]:
    cnstudy(folder, "migrate")
    write_judgments(folder / "in.csv", rows)
    return timed_import(folder, f"{rows:,} judgments", "import_judgments", "--study", "s")


def timed_import(folder: Path, what: str, command: str, *flags: str) -> tuple[float, float]:
    """Its seconds, and the longest that another writer, such as an annotator, had to wait."""
    finished, waits = threading.Event(), [0.0]

    def keep_writing() -> None:
        database = sqlite3.connect(folder / "cnstudy.sqlite3", timeout=600)
        while not finished.wait(0.1):
            start = time.perf_counter()
            database.executescript("BEGIN IMMEDIATE; COMMIT")
            waits.append(time.perf_counter() - start)

    writer = threading.Thread(target=keep_writing, daemon=True)
    writer.start()
    seconds, _, megabytes = measured(folder, command, folder / "in.csv", *flags)
    finished.set()
    writer.join()
    print(f"Import of {what}: {seconds:.1f} s, {megabytes:.0f} MB; held {max(waits):.2f} s")
    return seconds, max(waits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--imported", type=int, default=100_000)
    parser.add_argument("--exported", type=int, default=1_000_000)
    parser.add_argument("--material", type=int, default=1_000_000)
    sizes = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        small, large = Path(scratch, "small"), Path(scratch, "large")
        import_seconds, wait = timed_judgments(small, sizes.imported)
        waits = [wait, timed_judgments(large, sizes.exported)[1]]
        waits += material_waits(Path(scratch, "material"), sizes.material)
        seconds, _, megabytes = measured(
            large, "export_judgments", "s", "--output", large / "out.csv"
        )
        with (large / "out.csv").open() as exported:
            if (rows := sum(1 for _ in exported) - 1) != sizes.exported:
                raise SystemExit(f"The export has {rows:,} rows.")
    print(f"Export of {sizes.exported:,}: {seconds:.1f} s, {megabytes:.0f} MB")
    met = {"Import under 10 s": import_seconds < 10, "Export under 200 MB": megabytes < 200}
    met["No writer waits over 1 s"] = max(waits) <= 1
    for target, holds in met.items():
        print(f"{target}: {'met' if holds else 'MISSED'}")
    return 0 if all(met.values()) else MISSED


if __name__ == "__main__":
    sys.exit(main())
