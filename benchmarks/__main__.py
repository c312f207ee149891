"""Run the benchmarks one after another: make bench [ARGS="[--quick] [NAME ...]"]

It fails if one fails, cannot run or misses a target. A quick run is too small for the targets.
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import needs
from benchmarks.scratch import MISSED, ROOT


@dataclass(frozen=True)
class Benchmark:
    script: str
    # Its arguments in a quick run, and in one that gives the figures of the docs.
    quick: str
    full: str = ""
    need: Callable[[], list[str]] = list


BENCHMARKS = {
    "demo_start": Benchmark("demo_start", "--no-clone --starts 1"),
    "pages": Benchmark("pages", "--annotators 6 --judgments 1000 --claims 1 --generators 3"),
    "judging": Benchmark("judging", "--turns 1 --crowd-seconds 3 --stored 1", need=needs.potato),
    "judging_cluster": Benchmark(
        "judging",
        "--turns 1 --crowd-seconds 3 --stored 1",
        need=lambda: needs.cluster() + needs.potato(),
    ),
    "launch": Benchmark("launch", "--people 20 --arrival 20"),
    "launch_cluster": Benchmark("launch", "--people 20 --arrival 20", need=needs.cluster),
    "servers": Benchmark("servers", "serve"),
    "large_writes": Benchmark("large_writes", "--rows 20000"),
    "large_writes_cluster": Benchmark("large_writes", "--rows 20000", need=needs.cluster),
    "files": Benchmark("files", "--imported 300 --exported 3000 --material 300"),
    "responses": Benchmark("responses", "--people 2000"),
    "reliability": Benchmark("reliability", "--only reliability", need=needs.pilot_file),
    "growth": Benchmark("growth", "validation --factor 2"),
    "scale_growth": Benchmark("scale_growth", "--factor 2"),
    "report_page": Benchmark("report_page", "--turns 1", need=needs.pilot_file),
    "leaderboard": Benchmark(
        "leaderboard", "--votes 5000 --resamples 3 --turns 1", need=needs.evalica
    ),
    "runs": Benchmark("runs", "--only iteration --iterations 1"),
    "runs_cluster": Benchmark(
        "runs", "--only iteration --iterations 1", "--only iteration", needs.cluster
    ),
    "largest_runs": Benchmark("largest_runs", "--share 0.02"),
    "llama_server": Benchmark("llama_server", "--personas 1", need=needs.llama_server),
    "small_context": Benchmark("small_context", "--iterations 2", need=needs.models),
    "claims": Benchmark("claims", "--posts 200", need=needs.models),
    "claims_large": Benchmark("claims", "--posts 400", "--posts 100000", needs.models),
    "claims_by_language": Benchmark("claims_by_language", "", need=needs.models),
    "paper_counts": Benchmark("paper_counts", "--one-claim"),
    "interval_coverage": Benchmark("interval_coverage", "--studies 5"),
    "effects_coverage": Benchmark("effects_coverage", "--seeds 1"),
    "allocation": Benchmark("allocation", "--world effects --seeds 2", "--world effects"),
    "allocation_no_effects": Benchmark(
        "allocation", "--world none --seeds 1", "--world none --seeds 40"
    ),
    "leaderboard_coverage": Benchmark("leaderboard_coverage", "--studies 2", "--studies 300"),
    "audiences": Benchmark("audiences", "--studies 1 --people 300"),
    "ties": Benchmark("ties", "--studies 2"),
    "condition_coverage": Benchmark("condition_coverage", "--studies 4", "--studies 500"),
    "experiment_coverage": Benchmark("experiment_coverage", "--studies 2"),
    "ratings_coverage": Benchmark("ratings_coverage", "--studies 2 --ratings 2000"),
    "planner_power": Benchmark("planner_power", "--studies 2"),
    "crowd_planner": Benchmark("crowd_planner", "--studies 2"),
    "prolific_launch": Benchmark("prolific_launch", "--launches 1 --places 5"),
    "confirmation": Benchmark("confirmation", "--generators 2"),
    "race": Benchmark("race", "--seeds 2", need=needs.gepa),
    "panel_verdicts": Benchmark("panel_verdicts", "--seeds 2"),
}
RAN = "ran"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {gigabytes:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}"
    )


def run(benchmark: Benchmark, quick: bool) -> str:
    """What became of it, in words."""
    try:
        arguments = [*benchmark.need(), *(benchmark.quick if quick else benchmark.full).split()]
    except needs.Unavailable as reason:
        return f"NOT RUN. {reason}"
    command = ["-m", f"benchmarks.{benchmark.script}", *arguments]
    print("python", *command, flush=True)
    status = subprocess.run([sys.executable, *command], cwd=ROOT).returncode
    if status == MISSED:
        return RAN if quick else "MISSED a target"
    return f"FAILED with status {status}" if status else RAN


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"by default all: {', '.join(BENCHMARKS)}")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that each runs")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"There is no benchmark {unknown[0]!r}. Choose from: {', '.join(BENCHMARKS)}.")
    print(hardware())
    outcomes = {}
    for name in options.names or BENCHMARKS:
        print(f"\n== {name} (load average {os.getloadavg()[0]:.1f})", flush=True)
        start = time.perf_counter()
        outcome = run(BENCHMARKS[name], options.quick)
        outcomes[name] = time.perf_counter() - start, outcome
        print(f"{name}: {outcome}")
    print(f"\n{hardware()}")
    if options.quick:
        print("A quick run: its figures and targets mean nothing.")
    for name, (seconds, outcome) in outcomes.items():
        print(f"{name:<24}{seconds:>6.0f} s  {outcome}")
    return int(any(outcome != RAN for _, outcome in outcomes.values()))


if __name__ == "__main__":
    sys.exit(main())
