"""Time the consistency and concordance sections, with all their permutations.

    python benchmarks/reliability.py FILE

FILE is a CSV of judgments: a cnstudy export, or the paper's pilot data.
"""

import argparse
import os
import platform
import statistics
import time
from pathlib import Path

import pandas as pd

from analysis.report import build_report

PILOT_COLUMNS = {
    "evaluator_id": "annotator",
    "baseclaim_id": "claim",
    "kpi_id": "kpi",
    "left_narrative_id": "left",
    "right_narrative_id": "right",
}
FLAGS = ("left_chosen", "excluded")


def read_judgments(path: Path) -> pd.DataFrame:
    frame = pd.read_csv(path, dtype=str, keep_default_na=False).rename(columns=PILOT_COLUMNS)
    truth = {"1": True, "true": True, "0": False, "false": False}
    for column in frame.columns.intersection(list(FLAGS)):
        frame[column] = [truth.get(cell.lower(), cell) for cell in frame[column]]
    return frame


def median_seconds(judgments: pd.DataFrame, sections: list[str], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        build_report(judgments, sections)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    try:
        judgments = read_judgments(parser.parse_args().file)
        build_report(judgments, [])
    except (OSError, ValueError) as error:
        parser.error(str(error))
    print(f"{len(judgments):,} judgments; {os.cpu_count()} cores, {platform.machine()}")
    for sections in (["consistency"], ["concordance"], ["consistency", "concordance"]):
        print(f"{' + '.join(sections):<26}{median_seconds(judgments, sections):.2f} s")
    print("Each is the median of 5 runs. The target for both on the pilot data is under 1 s.")


if __name__ == "__main__":
    main()
