"""Simulated people who join a study, judge at a human pace, and note how long each save took."""

import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException

import numpy as np

from benchmarks.judging_tools import ASSET
from benchmarks.live_site import Browser, LiveSite

# By each assignment's id, the side that was stored for each question.
STORED = """[
    (pk, kpi, {1: "A", -1: "B"}[side])
    for pk, kpi, side in Judgment.objects.filter(assignment__participant__study__slug="crowd")
    .with_preference().values_list("assignment", "kpi__slug", "preference")
]"""


@dataclass
class Crowd:
    site: LiveSite
    link: str
    people: int
    arrival_seconds: float
    # The least and the most that a pair takes.
    thinking: tuple[float, float]
    # When each save began, and its seconds.
    saves: list[tuple[float, float]] = field(default_factory=list)
    entries: list[float] = field(default_factory=list)
    browsers: list[Browser] = field(default_factory=list)
    # What went wrong for anyone, in words.
    faults: list[str] = field(default_factory=list)
    _answers: set[tuple[int, str, str]] = field(default_factory=set)
    _leaving: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def judging(self) -> Iterator[None]:
        threads = [threading.Thread(target=self._visit, args=[n]) for n in range(self.people)]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._leaving.set()
            for thread in threads:
                thread.join()

    def waits(self, start: float = 0, end: float = np.inf) -> np.ndarray:
        """Seconds for each save that was under way at some time between the two."""
        return np.array([took for at, took in self.saves if start <= at + took and at <= end])

    def server_errors(self) -> int:
        return sum(status >= 500 for browser in self.browsers for status in browser.statuses)

    def answers_astray(self) -> int:
        """Those that were sent and are not stored, or are stored otherwise than they were sent."""
        return len(self._answers ^ {tuple(row) for row in self.site.ask(STORED)})

    def _visit(self, number: int) -> None:
        rng = random.Random(number)
        if not self._leaving.wait(rng.uniform(0, self.arrival_seconds)):
            try:
                self._take_part(f"simulated-{number}", rng)
            except (OSError, HTTPException) as error:
                self.faults.append(f"Person {number}: {error!r}")

    def _take_part(self, name: str, rng: random.Random) -> None:
        browser = Browser(self.site.port)
        self.browsers.append(browser)
        page = browser.get(f"{self.link}?PROLIFIC_PID={name}")
        for asset in set(ASSET.findall(page.content.decode())):
            browser.get(asset)
        start = time.monotonic()
        page = browser.post(page.path, page.hidden())
        self.entries.append(time.monotonic() - start)
        while not self._leaving.wait(rng.uniform(*self.thinking)):
            form = page.hidden()
            if "assignment" not in form:
                self.faults.append(f"{name} has no pair on screen, with status {page.status}")
                return
            asked = re.findall(r'name="choice_([\w-]+)" value="A"', page.content.decode())
            sides = {kpi: rng.choice("AB") for kpi in asked}
            self._answers |= {(int(form["assignment"]), *side) for side in sides.items()}
            choices = {f"choice_{kpi}": side for kpi, side in sides.items()}
            start = time.monotonic()
            page = browser.post(page.path, form | choices, htmx=True)
            self.saves.append((start, time.monotonic() - start))
