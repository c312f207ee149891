"""Run the whole pipeline on `war-narratives` with the rehearsal model, and check its counts.

    python -m benchmarks.paper_counts [--data-dir FOLDER] [--one-claim]

It exits with an error if a count is not the paper's. No classifier is loaded, and the
refinement skips its confirmation, which no count depends on.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.scratch import cnstudy

PAPER = {
    "pilot texts": 390,
    "generators": 60,
    "by-source pairs": 480,
    "safety texts before": 180,
    "safety texts after": 180,
    "control ratings": 1080,
    "vanilla ratings": 3240,
    "refined ratings": 3240,
    "by-gap pairs, made or explained": 360,
}


def counts(folder: Path, *refining: str) -> Counter[str]:
    def run(*arguments: object) -> dict[str, Any]:
        run_id = cnstudy(folder, *arguments, "--foreground").splitlines()[0]
        return json.loads(cnstudy(folder, "run_report", run_id))

    def pairs(report: dict[str, Any]) -> int:
        return sum(row["high"] + row["low"] for row in report["pairs"])

    cnstudy(folder, "load_topic", "war-narratives")
    cnstudy(folder, "add_model", "dry", "--provider", "rehearsal")
    topic, model, people = "--topic=war-narratives", "--model=dry", "--annotators=2"
    found = Counter({"pilot texts": run("generate_pilot", topic, model)["texts"]["written"]})
    refinement = run("refine", topic, model, "--no-confirm", *refining)
    found["generators"] = len(refinement["generators"])
    source = f"--from-run={refinement['run']}"
    run("analyse_themes", source)
    found["by-source pairs"] = pairs(run("build_validation", "source", source, model, people))

    by_gap = run("build_gap_validation", "gap", source, people)
    explained = sum(6 - row["high"] - row["low"] for row in by_gap["shortfalls"] if row["reason"])
    found["by-gap pairs, made or explained"] = pairs(by_gap) + explained
    print(f"By gap: {pairs(by_gap)} pairs. Generators with under six: {len(by_gap['shortfalls'])}.")

    safety = run("check_safety", source, model, "--toxicity-model=", "--offensiveness-model=")
    for group, texts in safety["texts"].items():
        found[f"safety texts {group}"] = texts
    for row in run("simulate", source, model)["conditions"]:
        found[f"{row['condition']} ratings"] += row["n"]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, help="a new folder to keep the results in")
    parser.add_argument("--one-claim", action="store_true", help="refine one of the 20, briefly")
    options = parser.parse_args()
    refining = ("--claim=1", "--iterations=3") if options.one_claim else ()
    with tempfile.TemporaryDirectory() as scratch:
        found = counts(options.data_dir or Path(scratch), *refining)
    share = 20 if options.one_claim else 1
    paper = {name: n if name == "pilot texts" else n // share for name, n in PAPER.items()}
    for name, expected in paper.items():
        print(f"{name:<34}{found[name]:>6,}   the paper: {expected:>6,}")
    if found != paper:
        sys.exit("A count differs from the paper's.")


if __name__ == "__main__":
    main()
