"""Time cnstudy and Potato side by side on the same work, with simulated annotators.

    python benchmarks/judging.py --potato /path/to/bin/potato

Install `potato-annotation==2.12.1` in a virtual environment of its own. The work is 2,550 pairs of
60-word texts with three A/B questions. A cycle saves one pair's answers and gets the next pair,
over loopback HTTP with no think time. Each tool runs on its own built-in server. Times drift
between machines and moments, so the tools take turns, and the targets are ratios.
"""

import argparse
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median, quantiles

from judging_tools import Annotator, Cnstudy, Potato

TURNS, CYCLES_A_TURN = 8, 25
CROWD, CROWD_SECONDS = 20, 15


def latencies(annotators: dict[str, Annotator]) -> dict[str, list[float]]:
    """Milliseconds for each cycle. The first turn warms the servers up."""
    times: dict[str, list[float]] = {name: [] for name in annotators}
    for turn in range(TURNS + 1):
        for name, annotator in annotators.items():
            for _ in range(CYCLES_A_TURN):
                start = time.perf_counter()
                annotator.cycle()
                if turn:
                    times[name].append(1000 * (time.perf_counter() - start))
    return times


def throughput(tool: Cnstudy | Potato) -> tuple[float, int]:
    """Cycles a second until time is up or somebody runs out of pairs, and the faults."""
    crowd = [tool.annotator() for _ in range(CROWD)]
    start = time.perf_counter()
    ends = [start + CROWD_SECONDS]

    def work(annotator: Annotator) -> list[float]:
        finished = []
        while time.perf_counter() < min(ends):
            faults = annotator.faults
            annotator.cycle()
            if annotator.faults == faults:
                finished.append(time.perf_counter())
            if len(finished) == tool.pairs_each - 1:
                ends.append(time.perf_counter())
        return finished

    with ThreadPoolExecutor(CROWD) as threads:
        moments = [moment for own in threads.map(work, crowd) for moment in own]
    in_time = sum(moment <= min(ends) for moment in moments)
    tool.confirm_stored(len(moments))
    return in_time / (min(ends) - start), sum(annotator.faults for annotator in crowd)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--potato", required=True, help="Potato's executable")
    potato_path = parser.parse_args().potato
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with ExitStack() as running:
            ours = running.enter_context(Cnstudy(folder / "one", annotators=5))
            full = running.enter_context(Cnstudy(folder / "full", annotators=5, stored=1_000_000))
            theirs = running.enter_context(Potato(folder / "potato-one", 5, potato_path))
            people = {
                "cnstudy": ours.annotator(),
                "cnstudy, no JavaScript": ours.annotator(javascript=False),
                "cnstudy, a million stored": full.annotator(),
                "Potato": theirs.annotator(),
            }
            cold = {name: people[name].cold_page_bytes() for name in ("cnstudy", "Potato")}
            before = {name: person.requests for name, person in people.items()}
            times = latencies(people)
            cycles = (TURNS + 1) * CYCLES_A_TURN
            requests = {name: (people[name].requests - n) / cycles for name, n in before.items()}
            ours.confirm_stored(2 * cycles)
            full.confirm_stored(cycles)
        with Cnstudy(folder / "crowd", CROWD) as ours:
            our_rate, our_faults = throughput(ours)
        with Potato(folder / "potato-crowd", CROWD, potato_path) as theirs:
            their_rate, their_faults = throughput(theirs)

    for name, cycle_times in times.items():
        print(
            f"{name}: median {median(cycle_times):.1f} ms, "
            f"p95 {quantiles(cycle_times, n=20)[-1]:.1f} ms, {requests[name]:g} requests a pair"
        )
    print(f"{CROWD} annotators, cnstudy: {our_rate:.0f} cycles a second, {our_faults} faults")
    print(f"{CROWD} annotators, Potato: {their_rate:.1f} cycles a second, {their_faults} faults")
    print(
        f"Cold page: cnstudy {cold['cnstudy'] / 1000:.0f} kB, Potato {cold['Potato'] / 1000:.0f} kB"
    )
    usual = median(times["cnstudy"])
    results = [
        ("Requests a pair", requests["cnstudy"], "at most", 1),
        ("Median cycle, times faster", median(times["Potato"]) / usual, "at least", 8),
        ("Throughput, times higher", our_rate / their_rate, "at least", 10),
        ("Cold page, kB", cold["cnstudy"] / 1000, "at most", 100),
        (
            "Slowdown at a million",
            median(times["cnstudy, a million stored"]) / usual,
            "at most",
            1.5,
        ),
        (
            "Faults",
            our_faults + sum(people[n].faults for n in people if n != "Potato"),
            "at most",
            0,
        ),
    ]
    missed = False
    for name, value, bound, target in results:
        met = value <= target if bound == "at most" else value >= target
        missed |= not met
        print(f"{name}: {value:.2f} (target {bound} {target}): {'met' if met else 'MISSED'}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
