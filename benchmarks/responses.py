"""Time the import and the report of a large experiment.

    python -m benchmarks.responses [--people 25982]

The simulated file has the shape of that of Hackenburg et al. (arXiv 2406.14508): ten claims, a
control, 730 texts in 25 conditions of uneven sizes, and three covariates. Their own file is timed
too where CNSTUDY_PERSUASION_FILE names it.

Each is the real command in a process of its own, on a new SQLite database, start-up included.
"""

import argparse
import json
import os
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.files import timed_import, write_rows
from benchmarks.scratch import cnstudy, measured, verdict

CLAIMS, CONDITIONS, TEXTS_EACH, CONTROL_SHARE = 10, 25, 3, 0.2
COVARIATES = ("party", "ideology", "knowledge")
REPORT_SECONDS = 15


def write_responses(path: Path, people: int) -> None:
    rng = random.Random()
    weights = [rng.choice([1, 2, 2, 6]) for _ in range(CONDITIONS)]

    def row(person: int) -> str:
        claim, traits = rng.randrange(CLAIMS), [rng.randrange(5) for _ in COVARIATES]
        after = 30 + 2 * claim + 3 * sum(traits) + rng.gauss(0, 25)
        arm = text = ""
        if rng.random() > CONTROL_SHARE:
            [number] = rng.choices(range(CONDITIONS), weights)
            # The last condition has one text for each claim.
            own = rng.randrange(TEXTS_EACH) if number < CONDITIONS - 1 else 0
            arm, text = f"model-{number}", f"{claim}x{number}x{own}"
            after += 0.4 * number + own
        cells = person, claim, arm or "control", text, round(min(max(after, 0), 100), 2), *traits
        return ",".join(map(str, cells))

    header = ",".join(["participant", "claim", "condition", "text", "after", *COVARIATES])
    write_rows(path, header, map(row, range(people)))


def report_seconds(folder: Path, name: str) -> float:
    """Of the report as a page, with its figures. Nothing of it is stored beforehand."""
    flags = ["--aim=higher", *(f"--covariate={each}" for each in COVARIATES)]
    timed_import(folder, name, "import_responses", "--study", "s", *flags)
    seconds, cpu, megabytes = measured(folder, "report", "s", "--output", folder / "report.html")
    report = json.loads(cnstudy(folder, "report", "s", "--format", "json"))
    if len(report["condition_effects"]) != CONDITIONS:
        raise SystemExit(f"The report has {len(report['condition_effects'])} conditions.")
    print(
        f"Its report, of {len(report['text_effects'])} texts: {seconds:.1f} s "
        f"({cpu:.1f} s of CPU), {megabytes:.0f} MB"
    )
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=25_982)
    people = parser.parse_args().people
    real = Path(os.environ.get("CNSTUDY_PERSUASION_FILE", ""))
    if not real.is_file():
        print("The real file was not timed. Name it in CNSTUDY_PERSUASION_FILE.")
    results = []
    for name in ("simulated", "real") if real.is_file() else ("simulated",):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            cnstudy(folder, "migrate")
            if name == "real":
                (folder / "in.csv").write_bytes(real.read_bytes())
            else:
                write_responses(folder / "in.csv", people)
            seconds = report_seconds(folder, f"the {name} responses")
        results.append((f"Seconds for the {name} report", seconds, "at most", REPORT_SECONDS))
    return verdict(*results)


if __name__ == "__main__":
    sys.exit(main())
