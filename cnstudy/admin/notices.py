"""What waits for a researcher. No query here reads judgments, and their number is bounded."""

import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.timesince import timesince

from agents.models import ModelProfile, Run
from agents.runs.lease import unattended_runs
from agents.workers import no_worker_alive
from analysis.phrases import count
from annotation.access.scope import permitted
from annotation.admin.importing.progress import unseen_imports
from annotation.models import CounterNarrative, Study
from annotation.models.scales.words import words_of
from annotation.outages.causes import Outage
from annotation.studies import activity
from cnstudy.serving import restarts
from cnstudy.serving.diagnosis import disk_warnings

# Of each kind. The rest are counted, with a link to their list.
LISTED = 5
REVIEW = "annotation.change_counternarrative"
STUDIES, RUNS = "admin:annotation_study_changelist", "admin:agents_run_changelist"
MODELS = "admin:agents_modelprofile_changelist"


@dataclass(frozen=True)
class Notice:
    subject: str
    problem: str
    action: str = ""
    url: str = ""
    urgent: bool = False


def notices_for(user: Any) -> list[Notice]:
    """The most pressing first."""
    runs = permitted(Run.objects.all(), user, "agents.view_run")
    studies = permitted(
        Study.objects.all(), user, "annotation.view_study", "annotation.change_study"
    )
    disks = [Notice(subject, problem, urgent=True) for subject, problem in disk_warnings()]
    # On a full disk a live worker cannot report in, and may hold paid replies in its memory.
    full = any(notice.subject == Outage.FULL_DISK.title for notice in disks)
    no_worker = () if full else _no_worker(runs, studies)
    urgent = [*disks, *no_worker, *_lost_keys(user), *_stopped(runs)]
    news = [*map(_restarted, restarts.recent()), *_imports(user)]
    notices = [*urgent, *news, *_unreviewed(user), *_waiting(studies)]
    return sorted(notices, key=lambda notice: not notice.urgent)


def _restarted(restart: restarts.Restart) -> Notice:
    worker, waiting = restart.name == restarts.WORKER, restart.seconds_to_go > 0
    when = datetime.fromtimestamp(restart.at, UTC)
    ago = "just now" if time.time() - restart.at < 60 else f"{timesince(when, depth=1)} ago"
    said = [f"It {restarts.ending(restart.status)} {ago}, at {when:%H:%M} UTC."]
    if restart.times > 1:
        said.append(f"It has stopped {restart.times:,} times lately.")
    if restart.status == -signal.SIGKILL:
        lighter = "start fewer runs at once" if worker else "split large files"
        said.append(
            f"The usual cause is too little memory. If it happens again, {lighter}, "
            "close other programs, or add memory."
        )
    else:
        said.append("If it happens again, ask whoever runs cnstudy to read what “serve” printed.")
    if waiting:
        said.append(f"It starts again in {count(restart.seconds_to_go, 'second')}.")
    said.append(
        "Annotators can keep judging, and runs and reports resume by themselves."
        if worker
        else "No saved answer was lost. An upload that was under way must be sent again."
    )
    who = "The worker" if worker else "A web process"
    subject = f"{who} {'is waiting to restart' if waiting else 'was restarted'}"
    return Notice(subject, " ".join(said), urgent=waiting or restart.times > 1)


def _imports(user: Any) -> Iterator[Notice]:
    for each in unseen_imports(user)[:LISTED]:
        yield Notice(each.title, f"Your large file {each.get_state_display()}.", "Open", each.url)


def _no_worker(runs: QuerySet[Run], studies: QuerySet[Study]) -> Iterator[Notice]:
    # One that `serve` restarts has a notice of its own, and needs nobody to start it.
    if not no_worker_alive() or restarts.worker_on_its_way():
        return
    advice = "Start one with “cnstudy worker” or “cnstudy serve”."
    # A run in the foreground of a command has a lease and needs no worker.
    if waiting := (runs.filter(status__in=Run.ACTIVE) & unattended_runs()).count():
        problem = f"{count(waiting, 'run')} cannot go on. {advice}"
        yield Notice("No worker is running", problem, "See the runs", reverse(RUNS), urgent=True)
    if studies.filter(status=Study.Status.OPEN, allocation=Study.Allocation.ADAPTIVE).exists():
        problem = f"Adaptive studies are serving pairs that were drawn in advance. {advice}"
        yield Notice("No worker is running", problem, "See the studies", reverse(STUDIES), True)


def _lost_keys(user: Any) -> Iterator[Notice]:
    if not user.is_superuser:
        return
    keyed = ModelProfile.objects.filter(stored_key__isnull=False).select_related("stored_key")
    lost = [profile for profile in keyed if profile.has_lost_key]
    problem = "Its API key must be pasted again, after a restore or a change of the secret key."
    for profile in lost[:LISTED]:
        page = _page("agents_modelprofile_change", profile)
        yield Notice(profile.name, problem, "Paste the key", page, urgent=True)
    if len(lost) > LISTED:
        yield Notice("", f"And {len(lost) - LISTED:,} more.", "See them all", reverse(MODELS))


def _stopped(runs: QuerySet[Run]) -> Iterator[Notice]:
    def notice(run: Run) -> Notice:
        cause = Truncator(run.message).chars(160)
        problem = f"{run.get_kind_display()} of {run.topic}: {run.status}. {cause}"
        return Notice(str(run), problem, "Resume or cancel", _page("run", run), urgent=True)

    stopped = runs.filter(status__in=(Run.Status.PAUSED, Run.Status.FAILED))
    rows = stopped.select_related("topic", "parent__parent").defer("inputs", "results")
    return _listed(rows, notice, f"{reverse(RUNS)}?status__in=paused,failed")


def _unreviewed(user: Any) -> Iterator[Notice]:
    queue = reverse("admin:review_queue")

    def notice(row: tuple[str, str, int]) -> Notice:
        name, slug, texts = row
        problem = f"{count(texts, 'text')} awaiting review."
        return Notice(name, problem, "Review the texts", f"{queue}?topic={slug}")

    pending = permitted(_pending().filter(drafted_for=None), user, REVIEW)
    rows = pending.values_list("claim__topic__name", "claim__topic__slug").annotate(Count("pk"))
    return _listed(rows.order_by("claim__topic__name"), notice, queue)


def _waiting(studies: QuerySet[Study]) -> Iterator[Notice]:
    def finished(study: Study) -> Notice:
        problem = f"{activity.say_finished(study)} Close it, or add {activity.more_to_ask(study)}."
        return Notice(str(study), problem, "Go to the study", _page("study", study))

    def paused(study: Study) -> Notice:
        problem = f"Paused, so its {words_of(study).person}s cannot go on."
        return Notice(str(study), problem, "Go to the study", _page("study", study))

    def draft(study: Any) -> Notice:
        if study.unreviewed:
            problem = "A draft whose texts await review."
            return Notice(str(study), problem, "Go to the study", _page("study", study))
        problem = "A draft, so its links do not work yet."
        return Notice(str(study), problem, "Check and open it", _page("study", study))

    studies = studies.annotate(unreviewed=Exists(_pending().filter(drafted_for=OuterRef("pk"))))
    for status, rows, notice in (
        (Study.Status.OPEN, activity.finished(studies), finished),
        (Study.Status.PAUSED, studies, paused),
        (Study.Status.DRAFT, studies, draft),
    ):
        rest = f"{reverse(STUDIES)}?status__exact={status}"
        yield from _listed(rows.filter(status=status), notice, rest)


def _listed(rows: QuerySet[Any], notice: Callable[[Any], Notice], rest: str) -> Iterator[Notice]:
    first = list(rows[: LISTED + 1])
    yield from map(notice, first[:LISTED])
    if len(first) > LISTED:
        yield Notice("", f"And {rows.count() - LISTED:,} more.", "See them all", rest)


def _pending() -> QuerySet[CounterNarrative]:
    return CounterNarrative.objects.awaiting_review()


def _page(name: str, row: Run | Study | ModelProfile) -> str:
    return reverse(f"admin:{name}", args=[row.pk])
