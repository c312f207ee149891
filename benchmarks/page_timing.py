"""For pages.py: finding the pages of a lab, and timing each."""

import html
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median
from urllib.parse import parse_qsl, urljoin, urlsplit

from django.conf import settings
from django.contrib import admin
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve, reverse

from agents.models import Run
from agents.runs.reports.kept import draw_if_done
from annotation.judging.answers import Answer, save_answer
from annotation.judging.queue_sql import next_card
from annotation.models import Assignment, Judgment, Study, Task
from annotation.reports.store import Store
from annotation.worker import tasks
from benchmarks.large_lab import DRAFT, LARGE, RESEARCHER
from benchmarks.scratch import measured
from cnstudy.api.tokens import issue_token
from cnstudy.api.urls import router
from cnstudy.models import User

MOST_SECONDS, MOST_QUERIES = 1.0, 100
REPEATS = 3
LINK = re.compile(r'(?:href|hx-get)="([^"#]+)')
# Downloads, and the forms that change or delete one row of Django's own.
NO_PAGE = re.compile(r".*(\.\w+|/(logout|delete|history|jsi18n)/)$")
# Each study and run is a case of its own. Of other rows, one stands for all.
EVERY_ROW = re.compile(r"/study/|/run/|/pipeline/")


@dataclass(frozen=True)
class Timing:
    page: str
    first_seconds: float
    seconds: float
    cpu_seconds: float
    queries: list[dict[str, str]]

    @property
    def met(self) -> bool:
        return self.seconds < MOST_SECONDS and len(self.queries) <= MOST_QUERIES


class Visitor:
    def __init__(self, user: User, only: str, show_queries: bool) -> None:
        token = issue_token(user, f"benchmark {time.time()}")
        self._client = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
        self._client.force_login(user)
        self._only, self._show_queries = only, show_queries
        self.timings: list[Timing] = []

    def visit(self, page: str, expected: str = "") -> str:
        """The page's content, or none if this account has no such page."""
        start = time.perf_counter()
        response = self._client.get(page)
        first = time.perf_counter() - start
        if (response.status_code != 200 or response.streaming) and not expected:
            return ""
        if expected not in response.text:
            raise SystemExit(f"{page} gave status {response.status_code}, without {expected!r}.")
        if self._only in page:
            self._time(page, first)
        return response.text

    def explore(self, starts: list[str]) -> None:
        waiting, seen = deque(starts), set()
        while waiting:
            page = waiting.popleft()
            if (kind := _kind_of(page)) in seen:
                continue
            seen.add(kind)
            for link in LINK.findall(self.visit(page)):
                found = urljoin(page, html.unescape(link))
                if found.startswith("/admin/") and not NO_PAGE.match(urlsplit(found).path):
                    waiting.append(found)

    def _time(self, page: str, first: float) -> None:
        walls, cpus = [], []
        for _ in range(REPEATS):
            with CaptureQueriesContext(connection) as queries:
                start, cpu = time.perf_counter(), time.process_time()
                self._client.get(page)
                walls.append(time.perf_counter() - start)
                cpus.append(time.process_time() - cpu)
        timing = Timing(page, first, median(walls), median(cpus), list(queries))
        self.timings.append(timing)
        print(
            f"{first:6.2f}{timing.seconds:7.2f}{timing.cpu_seconds:7.2f}{len(queries):8}  "
            f"{page[:90]}{'' if timing.met else '  MISSED'}",
            flush=True,
        )
        for query in timing.queries if self._show_queries else ():
            if float(query["time"]) >= 0.03:
                print(f"{query['time']:>14} s  {query['sql'][:80]} ... {query['sql'][-240:]}")


def _kind_of(page: str) -> object:
    """Addresses of one kind cost alike. Of a list's filters, orders and pages, one is timed."""
    address = urlsplit(page)
    found = resolve(address.path)
    rows = {name: value for name, value in found.kwargs.items() if name != "number"}
    names = {name for name, _ in parse_qsl(address.query)} - {"_changelist_filters"}
    if found.view_name.endswith("_changelist"):
        return found.view_name, bool(names)
    own = EVERY_ROW.search(address.path) and "object_id" not in rows
    return found.view_name, tuple(rows.values()) if own else (), "page" in names


def _starts(study: Study) -> tuple[list[str], list[str]]:
    """Home, every list, and the pages that no link may lead to in this lab."""
    tables = [model._meta for model in admin.site._registry]
    last_annotator = study.participants.last()
    filters = [f"study=large&annotator={last_annotator}", "study=large", "pair_type=check"]
    filters += ["since=2000-01-01T00:00", "claim=1&kpi=shareability", "kpi=shareability"]
    return [
        reverse("admin:index"),
        *(reverse(f"admin:{each.app_label}_{each.model_name}_changelist") for each in tables),
        *(reverse(f"{name}-list") for _, _, name in router.registry),
        *(
            reverse(f"admin:study_{name}", args=[study.pk])
            for name in ("allocation", "dashboard", "pay")
        ),
        f"{reverse('admin:study_invite', args=[Study.objects.get(slug=DRAFT).pk])}?from={LARGE}",
    ], [f"{reverse('api-judgments-list')}?{query}" for query in (*filters, "study=draft")]


@contextmanager
def _one_more_answer(study: Study) -> Iterator[None]:
    """Taken back afterwards, so that the lab serves again."""
    person = study.participants.filter(assignments__done=False).first()
    card = next_card(person)
    before = Assignment.objects.values().get(pk=card.pk)
    save_answer(person, card, Answer({asked.kpi_id: "A" for asked in study.questions.all()}))
    try:
        yield
    finally:
        Judgment.objects.filter(assignment=card.pk).delete()
        Assignment.objects.filter(pk=card.pk).update(**before)


def _compute_report(study: Study) -> None:
    work = f"from annotation.tasks import do_task; do_task({Task.REPORT!r}, {study.pk})"
    tasks.request(Task.REPORT, study.pk)
    seconds, cpu, megabytes = measured(settings.DATA_DIR, "shell", "-c", work)
    print(
        f"\nThe full report, as a worker computes it: {seconds:.0f} s, {cpu:.0f} CPU s, "
        f"{megabytes:,.0f} MB at the peak"
    )


def _heading(title: str) -> None:
    print(f"\n{title}\n first   wall    CPU queries  page", flush=True)


def time_everything(only: str, show_queries: bool, keep_report: bool) -> bool:
    """Whether every page meets its targets."""
    study = Study.objects.get(slug=LARGE)
    judgments = Judgment.objects.filter(assignment__participant__study=study).count()
    print(f"SIMULATED: {study.participants.count():,} annotators, {judgments:,} judgments.")
    print(f"Seconds for this process's first request, then the median of {REPEATS} more.")
    root, _ = User.objects.get_or_create(username="root", is_staff=True, is_superuser=True)
    owner, superuser = (
        Visitor(user, only, show_queries) for user in (User.objects.get(username=RESEARCHER), root)
    )
    store, report = Store(study.pk), reverse("admin:study_report", args=[study.pk])
    starts, filtered = _starts(study)
    on_report = starts[-1], reverse("admin:topic_study_results", args=[study.topic_id, study.pk])

    def while_computing(title: str) -> None:
        _heading(title)
        owner.visit(f"{report}?update", "report-progress")
        for page in on_report:
            owner.visit(page)

    if not keep_report:
        store.forget()
        while_computing("Before the report is computed")
    _compute_report(study)
    # As the worker does when it finishes a run.
    for run in Run.objects.all():
        draw_if_done(run.pk)
    _heading("With the report computed, as the topic's owner")
    owner.visit(report, "All figures and tables")
    for page in filtered:
        owner.visit(page, "results")
    owner.explore(starts)
    _heading("The lists, as a superuser")
    for page in (*starts, *filtered):
        superuser.visit(page)
    with _one_more_answer(study):
        while_computing("After one more answer, which outdates the report")

    timings = [*owner.timings, *superuser.timings]
    if not timings:
        raise SystemExit(f"No page's address holds {only!r}.")
    slowest = max(timings, key=lambda timing: timing.seconds)
    busiest = max(timings, key=lambda timing: len(timing.queries))
    missed = sum(not timing.met for timing in timings)
    print(
        f"\n{len(timings)} pages. The slowest: {slowest.seconds:.2f} s, {slowest.page}\n"
        f"The most queries: {len(busiest.queries)}, {busiest.page}\n"
        f"Target: under {MOST_SECONDS:g} s and at most {MOST_QUERIES} queries each: "
        f"{f'MISSED by {missed}' if missed else 'met'}"
    )
    return not missed
