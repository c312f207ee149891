"""A crowd's launch, with all that can go on beside it: python -m benchmarks.launch [--cluster]

Simulated people arrive within a minute, and take 5 to 15 s a pair. Throughout, a refinement runs
on a loopback model through the real SDK, and some uploads stall. Once the last person is in, a
researcher opens the report and downloads its ZIP. The people go on until that has arrived, and
for two minutes at least. The simulation shares the server's cores.
"""

import argparse
import io
import json
import random
import select
import socket
import sys
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from benchmarks.crowd import Crowd
from benchmarks.live_site import Browser, LiveSite, live_site
from benchmarks.runs import TOPIC, reply_for
from benchmarks.scratch import verdict
from tests.loopback import Call, Loopback

REPORT = "/admin/annotation/study/1/report/"
POLL = r'hx-get="([^"]+)" hx-trigger="(?:every|load" hx-select)'
# Enough that nobody runs out.
PAIRS_EACH = 150
CALL_SECONDS, CALLS_AT_ONCE = 1, 16


def answer(call: Call) -> str:
    time.sleep(CALL_SECONDS)
    return json.dumps(reply_for(call.schema, random.Random()))


def start_refinement(site: LiveSite, model: Loopback) -> None:
    site.run("load_topic", TOPIC)
    where = ("--provider", "anthropic", "--base-url", model.url, "--key-env", "LOOPBACK_KEY")
    site.run("add_model", "timed", *where, "--model-id", "timed", "--concurrency", CALLS_AT_ONCE)
    site.run("refine", "--topic", TOPIC, "--model", "timed", "--no-confirm")


@contextmanager
def stalled_uploads(port: int, path: str, number: int) -> Iterator[None]:
    """Each sends half of a form and falls silent. One that the server drops is begun again."""
    over = threading.Event()
    head = (
        f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 400\r\n"
        "Content-Type: application/x-www-form-urlencoded\r\n\r\ncomment="
    )

    def begun() -> socket.socket:
        link = socket.create_connection(("127.0.0.1", port))
        link.sendall(head.encode() + 192 * b"a")
        return link

    def keep_up() -> None:
        while not over.wait(0.5):
            for dropped in select.select(links, [], [], 0)[0]:
                dropped.close()
                links[links.index(dropped)] = begun()

    links = [begun() for _ in range(number)]
    keeper = threading.Thread(target=keep_up)
    keeper.start()
    try:
        yield
    finally:
        over.set()
        keeper.join()
        for link in links:
            link.close()


def read_report(researcher: Browser) -> tuple[float, float]:
    """Seconds until the whole report, and from then until its ZIP."""
    start = time.monotonic()
    page = researcher.get(REPORT)
    while not (archive := page.find(r'href="([^"]+report\.zip[^"]*)"')):
        if not (poll := page.find(POLL)):
            sys.exit(f"The page shows neither a report nor progress:\n{page.content.decode()}")
        time.sleep(0.5)
        page = researcher.get(poll, htmx="hx-select" not in page.find(f"({POLL})"))
    read = time.monotonic()
    page = researcher.get(archive)
    while not page.headers["Content-Disposition"]:
        if page.status != 200 or "report.zip" not in page.path:
            sys.exit(f"No ZIP came:\n{page.content.decode()}")
        time.sleep(1)
        page = researcher.get(page.path)
    if "report.json" not in str(zipfile.ZipFile(io.BytesIO(page.content)).namelist()):
        sys.exit("The ZIP holds no report.")
    return read - start, time.monotonic() - read


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cluster", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--stalled", type=int, default=100)
    parser.add_argument("--arrival", type=float, default=60, help="seconds in which all arrive")
    options = parser.parse_args()
    with Loopback(answer) as model, live_site(options.cluster, LOOPBACK_KEY="unreal") as site:
        link = site.open_crowd_study(options.people, PAIRS_EACH)
        start_refinement(site, model)
        crowd = Crowd(site, link, options.people, options.arrival, (5, 15))
        with site.served():
            researcher = site.researcher()
            stalled = stalled_uploads(site.port, f"{link}?PROLIFIC_PID=stalled", options.stalled)
            with stalled, crowd.judging():
                start, calls = time.monotonic(), len(model.calls)
                time.sleep(options.arrival)
                report_seconds, zip_seconds = read_report(researcher)
                time.sleep(max(0, start + 2 * options.arrival - time.monotonic()))
                seconds, calls = time.monotonic() - start, len(model.calls) - calls
            [status] = site.ask("list(Run.objects.values_list('status', flat=True))")
        astray = crowd.answers_astray()

    waits = 1000 * crowd.waits()
    print(
        f"{len(crowd.entries)} simulated people saved {len(waits):,} pairs in {seconds:.0f} s: "
        f"median {np.median(waits):.0f} ms, slowest {waits.max():.0f} ms.\n"
        f"Agreeing took {1000 * np.percentile(crowd.entries, 95):.0f} ms at the 95th percentile.\n"
        f"The refinement made {calls:,} calls, and is {status}.\n"
        f"The report took {report_seconds:.0f} s, and its ZIP {zip_seconds:.0f} s more.",
        *crowd.faults[:10],
        sep="\n",
    )
    errors = crowd.server_errors() + sum(status >= 500 for status in researcher.statuses)
    return verdict(
        ("Server errors", errors, "at most", 0),
        ("People with a fault", len(crowd.faults), "at most", 0),
        ("Answers lost or changed", astray, "at most", 0),
        ("Saves, 95th percentile in ms", np.percentile(waits, 95), "at most", 250),
        ("Saves, 99th percentile in ms", np.percentile(waits, 99), "at most", 1000),
        ("Refinements still running", status in ("running", "queued"), "at least", 1),
    )


if __name__ == "__main__":
    sys.exit(main())
