"""Time refinements on a loopback model with a fixed latency: python -m benchmarks.runs

A real worker does the work, through the real SDK, on a throwaway SQLite file and the embedded
broker, or with --cluster on PostgreSQL and Redis. The server takes the times,
so they include all that cnstudy adds between two calls.
"""

import argparse
import json
import random
import re
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, redirect_stdout
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import psycopg

from benchmarks.scratch import MISSED
from tests.agents.runs.servers import Redis, postgres
from tests.loopback import Call, Loopback
from tests.running import Site

TOPIC = "war-narratives"
ONE_GENERATOR = ("--claim", "1", "--kpi", "persuasiveness")
WORDS = re.findall(r"\w+", "a reply of about the length that a real model would give in this place")


@dataclass(frozen=True)
class Bench:
    provider: str
    cluster: bool


@dataclass(frozen=True)
class Span:
    is_generator: bool
    start: float
    end: float


@dataclass(frozen=True)
class Timing:
    spans: list[Span]
    peak_megabytes: float
    cpu_seconds: float


def reply_for(schema: dict[str, Any], rng: random.Random) -> Any:
    if schema["type"] == "object":
        return {name: reply_for(part, rng) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [reply_for(schema["items"], rng) for _ in range(3)]
    return rng.randint(1, 9) if schema["type"] == "integer" else " ".join(rng.choices(WORDS, k=20))


def time_run(bench: Bench, latency: float, concurrency: int, *refine: object) -> Timing:
    spans: list[Span] = []
    rng = random.Random(0)

    def answer(call: Call) -> str:
        start = time.monotonic()
        text = json.dumps(reply_for(call.schema, rng))
        time.sleep(max(0, start + latency - time.monotonic()))
        spans.append(Span("reply" in call.schema["properties"], start, time.monotonic()))
        return text

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(Loopback(answer))
        environment = {"LOOPBACK_KEY": "not-a-real-key"}
        if bench.cluster:
            environment["DATABASE_URL"] = url = stack.enter_context(postgres())
            environment["REDIS_URL"] = stack.enter_context(Redis(folder)).url
            connect: Callable[[], Any] = partial(psycopg.connect, url, autocommit=True)
        else:
            connect = partial(sqlite3.connect, folder / "data" / "cnstudy.sqlite3")
        site = Site(folder, **environment)
        site.run("load_topic", TOPIC)
        site.run(
            "add_model",
            "timed",
            "--provider",
            bench.provider,
            "--model-id",
            "timed",
            "--base-url",
            server.url,
            "--key-env",
            "LOOPBACK_KEY",
            "--concurrency",
            concurrency,
            "--input-price",
            1,
            "--output-price",
            5,
        )
        # With a budget, since keeping one is part of the work.
        options = ("--model", "timed", "--no-confirm", "--patience", 25, "--budget", 1000)
        site.run("refine", "--topic", TOPIC, *options, *refine)
        # The harness prints the worker's log, which is no result.
        with redirect_stdout(sys.stderr), site.started("worker") as worker:
            _wait_until_done(connect)
            return Timing(sorted(spans, key=lambda span: span.start), *_used(worker.process.pid))


def _wait_until_done(connect: Callable[[], Any]) -> None:
    with closing(connect()) as database:
        while True:
            [(status, message)] = database.execute("SELECT status, message FROM agents_run")
            if status == "done":
                return
            if status not in ("queued", "running"):
                raise SystemExit(f"The run is {status}. {message}")
            time.sleep(0.5)


def _used(pid: int) -> tuple[float, float]:
    """Peak resident megabytes and CPU seconds, from Linux's /proc."""
    peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return int(peak) / 1024, sum(map(int, ticks)) / 100


def iteration(bench: Bench, concurrency: int, iterations: int) -> bool:
    """From one generator call to the next, so a further iteration closes the last that counts."""
    latency = 0.5
    timing = time_run(bench, latency, concurrency, *ONE_GENERATOR, "--iterations", iterations + 1)
    starts = [span.start for span in timing.spans if span.is_generator]
    ratios = [(end - start) / (4 * latency) for start, end in pairwise(starts)]
    print(
        f"One generator, 18 personas, {latency} s a call, concurrency {concurrency}, "
        f"{iterations} iterations: an iteration takes {statistics.fmean(ratios):.3f} times its "
        f"critical path on average, and {max(ratios):.3f} at worst."
        + (" Target: 1.15." if concurrency > 1 else "")
    )
    return concurrency == 1 or statistics.fmean(ratios) <= 1.15


def throughput(bench: Bench, iterations: int) -> bool:
    latency, concurrency = 1.0, 64
    timing = time_run(bench, latency, concurrency, "--iterations", iterations)
    seconds = max(span.end for span in timing.spans) - timing.spans[0].start
    # At the nominal latency, so that a slow server cannot flatter the result.
    busy = len(timing.spans) * latency / (concurrency * seconds)
    print(
        f"60 generators, {latency} s a call, concurrency {concurrency}, {iterations} iterations: "
        f"{len(timing.spans):,} calls in {seconds:.1f} s keep {busy:.1%} of the slots busy, from "
        f"the first call to the last. The worker peaks at {timing.peak_megabytes:.0f} MB and uses "
        f"{timing.cpu_seconds:.0f} s of CPU. Targets: 85% and 1 GB."
    )
    return busy >= 0.85 and timing.peak_megabytes < 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["iteration", "serial", "throughput"])
    parser.add_argument("--provider", default="anthropic")
    parser.add_argument("--iterations", type=int, help="default: 24, and 5 for the slow parts")
    parser.add_argument("--cluster", action="store_true", help="on PostgreSQL and Redis")
    options = parser.parse_args()
    bench = Bench(options.provider, options.cluster)
    met = True
    if options.only in (None, "iteration"):
        met &= iteration(bench, 18, options.iterations or 24)
    if options.only in (None, "serial"):
        met &= iteration(bench, 1, options.iterations or 5)
    if options.only in (None, "throughput"):
        met &= throughput(bench, options.iterations or 5)
    return 0 if met else MISSED


if __name__ == "__main__":
    sys.exit(main())
