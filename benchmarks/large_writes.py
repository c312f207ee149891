"""How long saves wait beside large writes: python -m benchmarks.large_writes [--cluster]

A hundred simulated people save 50 pairs a second, as many as 500 do at a human pace. Meanwhile a
researcher uses the admin to import a million judgments, save a draft of a million assignments,
each on a pair of its own, and delete both. It needs 2 GB of disk.
"""

import argparse
import sys
import time
from collections.abc import Callable

from benchmarks.crowd import Crowd
from benchmarks.files import write_judgments
from benchmarks.live_site import Browser, LiveSite, Page, live_site
from benchmarks.scratch import verdict
from tests.running import wait_for

STUDIES = "/admin/annotation/study/"
PEOPLE, PAIRS_EACH = 100, 900
CLAIMS, TEXTS_A_CLAIM, PAIRS_A_CLAIM = 10, 500, 10


class Researcher:
    """Each step ends when its work is over, and checks what it left."""

    def __init__(self, site: LiveSite, browser: Browser, rows: int) -> None:
        self._site, self._browser, self._rows = site, browser, rows

    def import_judgments(self) -> None:
        form = self._browser.get(f"{STUDIES}import/")
        fields = form.hidden() | {"study": "imported"}
        self._wait(self._browser.upload(form.path, fields, self._site.folder / "judgments.csv"))
        self._require("judgment WHERE submitted_at < '2024-01-01'", self._rows)

    def save_draft(self) -> None:
        form = self._browser.get(f"{STUDIES}add/?topic=large")
        own = "WHERE topic_id = (SELECT id FROM annotation_topic WHERE slug = 'large')"
        design = {
            "name": "draft",
            "claims": self._site.column(f"SELECT id FROM annotation_claim {own}"),
            "kpis": self._site.column(f"SELECT id FROM annotation_kpi {own}"),
            "annotator_count": self._rows // (CLAIMS * PAIRS_A_CLAIM),
            "pairs_per_claim": PAIRS_A_CLAIM,
            "allocation": "disjoint",
        }
        self._wait(self._browser.post(form.path, form.hidden() | design))
        people = f"SELECT id FROM annotation_participant WHERE study_id = {self._id('draft')}"
        self._require(f"assignment WHERE participant_id IN ({people})", self._rows)

    def delete(self, slug: str) -> None:
        study = self._id(slug)
        form = self._browser.get(f"{STUDIES}{study}/delete/")
        self._browser.post(form.path, form.hidden())
        while self._site.column("SELECT id FROM annotation_topic WHERE staging"):
            time.sleep(1)
        self._require(f"pair WHERE study_id = {study}", 0)

    def _wait(self, page: Page) -> None:
        while b'id="task-progress"' in page.content:
            time.sleep(1)
            page = self._browser.get(page.path)

    def _id(self, slug: str) -> int:
        return self._site.column(f"SELECT id FROM annotation_study WHERE slug = '{slug}'")[0]

    def _require(self, rows: str, expected: int) -> None:
        [found] = self._site.column(f"SELECT COUNT(*) FROM annotation_{rows}")
        if found != expected:
            sys.exit(f"There are {found:,} rows of {rows}, and not {expected:,}.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cluster", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the import and the draft")
    options = parser.parse_args()
    spans = {}
    with live_site(options.cluster) as site:
        crowd = Crowd(site, site.open_crowd_study(PEOPLE, PAIRS_EACH), PEOPLE, 30, (1, 3))
        site.add_topic("large", CLAIMS, TEXTS_A_CLAIM)
        write_judgments(site.folder / "judgments.csv", options.rows)
        with site.served():
            browser = site.researcher()
            researcher = Researcher(site, browser, options.rows)
            steps: dict[str, Callable[[], None]] = {
                "Nothing else": lambda: time.sleep(10),
                "The import": researcher.import_judgments,
                "The draft": researcher.save_draft,
                "Deleting the draft": lambda: researcher.delete("draft"),
                "Deleting the import": lambda: researcher.delete("imported"),
            }
            with crowd.judging():
                wait_for(lambda: len(crowd.entries) == PEOPLE)
                for name, step in steps.items():
                    start = time.monotonic()
                    step()
                    spans[name] = start, time.monotonic()
        astray = crowd.answers_astray()

    for fault in crowd.faults[:10]:
        print(fault)
    slowest = []
    for name, (start, end) in spans.items():
        waits = 1000 * crowd.waits(start, end)
        print(f"{name}: {end - start:.0f} s, beside {len(waits):,} saves of {waits.mean():.0f} ms")
        slowest.append((f"{name}, slowest save in ms", waits.max(), "at most", 1000))
    errors = crowd.server_errors() + sum(status >= 500 for status in browser.statuses)
    return verdict(
        *slowest,
        ("Server errors", errors, "at most", 0),
        ("People with a fault", len(crowd.faults), "at most", 0),
        ("Answers lost or changed", astray, "at most", 0),
    )


if __name__ == "__main__":
    sys.exit(main())
