"""Time claim extraction from a file of synthetic posts to drafted claims, with the real MiniLM.

    python -m benchmarks.claims [--posts 10000]

It runs the product's own commands in a scratch data folder. The rehearsal model drafts the
claims, so no model's latency is counted. Run it once first to download MiniLM.
"""

import argparse
import csv
import os
import platform
import random
import resource
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.planted_posts import STRAY, TOPICS, planted_posts
from benchmarks.scratch import MISSED, cnstudy


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report_recovery(truth: dict[str, str], rows: list[dict[str, str]]) -> None:
    clusters: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        clusters[row["cluster"]][truth[row["text"]]] += 1
    clusters.pop("", None)
    leading = [found.most_common(1)[0] for found in clusters.values()]
    topics = {topic for topic, _ in leading} - {STRAY}
    placed = sum(size for topic, size in leading if topic != STRAY)
    planted = sum(topic != STRAY for topic in truth.values())
    print(f"{len(clusters)} clusters; {len(topics)} of {len(TOPICS)} planted topics lead one")
    print(f"{placed / planted:.1%} of the topics' posts are in a cluster that their topic leads")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=10_000)
    truth = planted_posts(parser.parse_args().posts)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (folder / "posts.csv").open("w", newline="") as file:
            posts = random.Random(0).sample(list(truth), len(truth))
            csv.writer(file).writerows([["text"], *([post] for post in posts)])
        cnstudy(folder, "add_model", "dry", "--provider", "rehearsal")

        started, cpu_before = time.perf_counter(), cpu_seconds()
        cnstudy(folder, "import_posts", folder / "posts.csv", "--topic", "myths")
        run = cnstudy(folder, "extract_claims", "--topic=myths", "--model=dry", "--foreground")
        seconds, cpu = time.perf_counter() - started, cpu_seconds() - cpu_before
        megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024

        machine = platform.machine()
        words = sum(len(post.split()) for post in posts) / len(posts)
        print(f"{len(posts):,} posts of {words:.0f} words; {os.cpu_count()} cores, {machine}")
        print(f"{seconds:.0f} s, {cpu:.0f} CPU s, {megabytes:,.0f} MB at the peak")
        print(f"Load average over the last 5 minutes, this run included: {os.getloadavg()[1]:.1f}")
        table = cnstudy(folder, "run_report", run.strip(), "--table", "posts")
        report_recovery(truth, list(csv.DictReader(table.splitlines())))
    print("The target for 10,000 posts on two cores is under 120 s and 2,048 MB.")
    return MISSED if len(truth) <= 10_000 and (seconds >= 120 or megabytes >= 2048) else 0


if __name__ == "__main__":
    sys.exit(main())
