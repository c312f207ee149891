"""Time cnstudy and Potato side by side on the same work, with simulated annotators.

    python -m benchmarks.judging --potato /path/to/bin/potato [--cluster]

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
from functools import partial
from pathlib import Path
from statistics import median, quantiles

from benchmarks.judging_tools import Annotator, Cnstudy, Potato
from benchmarks.scratch import verdict

CYCLES_A_TURN, CROWD = 25, 20


def latencies(annotators: dict[str, Annotator], turns: int) -> dict[str, list[float]]:
    """Milliseconds for each cycle. The first turn warms the servers up."""
    times: dict[str, list[float]] = {name: [] for name in annotators}
    for turn in range(turns + 1):
        for name, annotator in annotators.items():
            for _ in range(CYCLES_A_TURN):
                start = time.perf_counter()
                annotator.cycle()
                if turn:
                    times[name].append(1000 * (time.perf_counter() - start))
    return times


def throughput(tool: Cnstudy | Potato, seconds: float) -> tuple[float, int]:
    """Cycles a second until time is up or somebody runs out of pairs, and the faults."""
    crowd = [tool.annotator() for _ in range(CROWD)]
    start = time.perf_counter()
    ends = [start + seconds]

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
    parser.add_argument("--turns", type=int, default=8, help=f"of {CYCLES_A_TURN} cycles each")
    parser.add_argument("--crowd-seconds", type=float, default=15)
    parser.add_argument("--stored", type=int, default=1_000_000, help="judgments in the full study")
    parser.add_argument("--cluster", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    lab = partial(Cnstudy, on_cluster=options.cluster)
    potato_path, stored = options.potato, options.stored
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        with ExitStack() as running:
            ours = running.enter_context(lab(folder / "one", annotators=5))
            full = running.enter_context(lab(folder / "full", annotators=5, stored=stored))
            theirs = running.enter_context(Potato(folder / "potato-one", 5, potato_path))
            people = {
                "cnstudy": ours.annotator(),
                "cnstudy, no JavaScript": ours.annotator(javascript=False),
                f"cnstudy, {stored:,} stored": full.annotator(),
                "Potato": theirs.annotator(),
            }
            cold = {name: people[name].cold_page_bytes() for name in ("cnstudy", "Potato")}
            before = {name: person.requests for name, person in people.items()}
            times = latencies(people, options.turns)
            cycles = (options.turns + 1) * CYCLES_A_TURN
            requests = {name: (people[name].requests - n) / cycles for name, n in before.items()}
            ours.confirm_stored(2 * cycles)
            full.confirm_stored(cycles)
        with lab(folder / "crowd", CROWD) as ours:
            our_rate, our_faults = throughput(ours, options.crowd_seconds)
        with Potato(folder / "potato-crowd", CROWD, potato_path) as theirs:
            their_rate, their_faults = throughput(theirs, options.crowd_seconds)

    for name, cycle_times in times.items():
        print(
            f"{name}: median {median(cycle_times):.1f} ms, "
            f"p95 {quantiles(cycle_times, n=20)[-1]:.1f} ms, {requests[name]:g} requests a pair"
        )
    print(f"{CROWD} annotators, cnstudy: {our_rate:.0f} cycles a second, {our_faults} faults")
    print(f"{CROWD} annotators, Potato: {their_rate:.1f} cycles a second, {their_faults} faults")
    print("Cold page:", ", ".join(f"{name} {size / 1000:.0f} kB" for name, size in cold.items()))
    usual, when_full = median(times["cnstudy"]), median(times[f"cnstudy, {stored:,} stored"])
    our_faults += sum(person.faults for name, person in people.items() if name != "Potato")
    return verdict(
        ("Requests a pair", requests["cnstudy"], "at most", 1),
        ("Median cycle, times faster", median(times["Potato"]) / usual, "at least", 10),
        ("Throughput, times higher", our_rate / their_rate, "at least", 18),
        ("Cold page, kB", cold["cnstudy"] / 1000, "at most", 100),
        (f"Slowdown at {stored:,}", when_full / usual, "at most", 1.5),
        ("Faults", our_faults, "at most", 0),
    )


if __name__ == "__main__":
    sys.exit(main())
