"""A study's report, its progress while it is computed, and its downloads."""

import logging
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect

from annotation.admin.actions import Action, Actions, judge_actions
from annotation.admin.downloads import report_file_download, waiting_since
from annotation.admin.pages import Page, show
from annotation.admin.studies.proposals.pages import leaderboard_actions
from annotation.models import Study, Task
from annotation.outages.causes import outage_of
from annotation.reports.building import current_report, step_label
from annotation.reports.downloads import as_of
from annotation.reports.kept_files.orders import Order
from annotation.reports.kept_files.studies import GONE, current_file, shown_file
from annotation.reports.page.place import Place
from annotation.reports.page.refinement_starts import Start, refinement_starts
from annotation.reports.store import Stamp, Store, Stored
from annotation.reports.study_report import ReportContext, has_at_most
from annotation.reports.version import MAX_PROMPTLY_CHECKED, report_version
from annotation.worker import tasks
from annotation.worker.lease import is_held
from annotation.worker.messages import why_waiting, worker_is_running

VIEW = "annotation.view_study"
# Where no worker runs, a study this small is computed while the page loads.
MAX_INLINE_JUDGMENTS = 300

logger = logging.getLogger(__name__)


def report(request: HttpRequest, study: Study) -> HttpResponse:
    # While people judge, a report is behind by the time it is ready. Whoever has waited for one
    # since some moment, or comes from another of its tabs, gets it all the same, with a notice.
    since, reading = waiting_since(request), request.GET.get("v", "")
    store = Store(study.pk)
    stamp = store.stamp()
    waited = "since" in request.GET or "update" in request.GET
    finished = stamp if stamp and stamp.complete and stamp.drawn and not waited else None
    unchecked = None if not finished or has_at_most(study, MAX_PROMPTLY_CHECKED) else finished
    version = unchecked.version if unchecked else report_version(study, ReportContext.of(study))
    wanted = version, reading
    stored = store.load() if stamp and _serves(stamp, wanted, since) else None
    # It may have been replaced between the two readings.
    if stored and not _serves(stored.stamp, wanted, since):
        stored = None
    context: dict[str, Any] = {"study": study}
    ready = stored is not None and stored.stamp.complete
    if not ready and not worker_is_running() and has_at_most(study, MAX_INLINE_JUDGMENTS):
        stored, context["error"] = _computed_here(study, version)
    elif not ready:
        context |= _waiting(request, study, since, _poll_query(request, version, stored))
    if stored:
        context |= _shown(request, study, stored, failed=bool(context.get("error"))) | {
            "behind": stored.stamp.version != version,
            "unchecked": unchecked and stored.stamp.version,
            "replaced": reading not in ("", stored.stamp.version),
        }
    return show(request, "admin/pages/report.html", f"Report: {study}", study, **context)


def report_progress(request: HttpRequest, study: Study) -> HttpResponse:
    since, stamp = waiting_since(request), Store(study.pk).stamp()
    query = {name: request.GET.get(name, "") for name in ("version", "v", "stage", "keep")}
    served = stamp if stamp and _serves(stamp, (query["version"], query["v"]), since) else None
    same = served is not None and served.version == query["v"]
    page = _page_url(request, study, since, query["v"])
    if not served or (same and not served.complete and str(served.stage) == query["stage"]):
        waiting = _waiting(request, study, since, query)
        # After a failure the whole page changes: it waits no more, and offers what it has.
        if served and "error" in waiting:
            return HttpResponseClientRedirect(page)
        return render(request, "reports/progress.html", waiting)
    if same and query["keep"]:
        return render(request, "reports/refresh.html", {"page": page})
    return HttpResponseClientRedirect(page)


def report_check(request: HttpRequest, study: Study) -> HttpResponse:
    """Takes the place of the notice on a report that was shown before its version was read."""
    behind = request.GET.get("version") != report_version(study, ReportContext.of(study))
    return render(request, "reports/freshness.html", {"study": study, "behind": behind})


def report_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    return _download(request, study, "report.json", current_file(study, "report.json"))


def report_download(
    request: HttpRequest, study: Study, version: str, name: str
) -> HttpResponseBase:
    """`version` ties a file to the page that offered it. "current" needs no page."""
    if version == "current":
        return _download(request, study, name, current_file(study, name))
    if stamp := Store(study.pk).stamp_of(version):
        return _download(request, study, name, shown_file(study, stamp, name))
    messages.warning(request, GONE)
    page = reverse("admin:study_report", args=[study.pk])
    return HttpResponseClientRedirect(page) if "HX-Request" in request.headers else redirect(page)


def _download(request: HttpRequest, study: Study, name: str, order: Order) -> HttpResponseBase:
    back = reverse("admin:study_report", args=[study.pk])
    return report_file_download(request, f"{study.slug}-{name}", order, back)


def _computed_here(study: Study, version: str) -> tuple[Stored | None, str]:
    """With the name of any failure, and then with the stages that came before it."""
    try:
        return current_report(study, drawn=True), ""
    except Exception as error:
        if outage_of(error):
            raise
        logger.exception("The report of %s failed", study)
        stored = Store(study.pk).load()
        usable = stored and stored.stamp.drawn and stored.stamp.version == version
        return stored if usable else None, tasks.cause(error)


def _shown(request: HttpRequest, study: Study, stored: Stored, failed: bool) -> dict[str, Any]:
    version, may_start = stored.stamp.version, request.user.has_perm("agents.add_run")
    starts = refinement_starts(study, stored) if may_start else []
    address = reverse("admin:study_report", args=[study.pk])
    return {
        "document": stored.document,
        "place": Place.asked(request, v=version),
        "to_come": stored.to_come,
        "as_of": as_of(stored),
        "files": (stored.stamp.complete or failed) and f"{address}{version}/",
        "starts": starts,
        "actions": _actions(request, study, stored, starts),
    }


def _actions(request: HttpRequest, study: Study, stored: Stored, starts: list[Start]) -> Actions:
    if study.uses_scales:
        return Actions.allowed(request.user, [_read_on(request, study, stored)], [], [])
    shown, others = judge_actions(study)
    shown = [*leaderboard_actions(study, stored), *shown]
    if not stored.report.about_techniques:
        return Actions.allowed(request.user, [_read_on(request, study, stored)], shown, others)
    runs, topic = ["agents.add_run"], f"?topic={study.topic.slug}"
    pipeline = reverse("admin:topic_pipeline", args=[study.topic_id])
    steps = [Action(start.label, start.url) for start in starts if start.model == "effects"]
    steps.append(Action("Next steps for this topic", pipeline, ["annotation.view_topic"]))
    more = [Action(start.label, start.url) for start in starts if start.model != "effects"]
    if study.kind == Study.Kind.PILOT:
        more.append(Action("New refinement", reverse("admin:run_new") + topic, runs))
    calibration = f"{reverse('admin:run_launch', args=['calibration'])}{topic}&study={study.pk}"
    more.append(Action("Calibrate a panel", calibration, runs))
    return Actions.allowed(request.user, steps, shown, [*others, *more])


def _read_on(request: HttpRequest, study: Study, stored: Stored) -> Action:
    """Only a study of techniques leads to a refinement. Any other leads to its own detail."""
    rankings = (
        ("leaderboard", "findings", "See the leaderboard", stored.report.compares == "systems"),
        ("strengths", "rankings", "See the replies in order", True),
        ("text_effects", "findings", "See each text's effect", True),
        ("ratings", "findings", "See the ratings in full", True),
    )
    for key, tab, label, wanted in rankings:
        if wanted and len(stored.report.tables.get(key, ())) and not Place.asked(request).tab:
            return Action(label, Place(tab, keep={"v": stored.stamp.version}).url)
    return Action("Back to the study", reverse("admin:study", args=[study.pk]))


def _serves(stamp: Stamp, versions: tuple[str, str], since: float) -> bool:
    return stamp.drawn and (stamp.version in versions or stamp.as_of >= since)


def _page_url(request: HttpRequest, study: Study, since: float, reading: str) -> str:
    place = Place.asked(request, v=reading, since=since)
    return reverse("admin:study_report", args=[study.pk]) + place.url


def _poll_query(request: HttpRequest, version: str, stored: Stored | None) -> dict[str, str]:
    """What the page has. With `keep`, that is final, and is not reloaded under its reader."""
    if stored is None or stored.document is None:
        return {"version": version, "v": request.GET.get("v", "")}
    tab = Place.asked(request).tab
    final = tab not in stored.to_come if tab else bool(stored.document.answers)
    stamp = stored.stamp
    return {"version": version, "v": stamp.version, "stage": str(stamp.stage), "keep": "1" * final}


def _waiting(
    request: HttpRequest, study: Study, since: float, query: dict[str, str]
) -> dict[str, Any]:
    task = tasks.find(Task.REPORT, study.pk)
    # Going from tab to tab of a report that failed halfway does not start it again.
    browsing = query.get("stage") and request.GET.get("v") == query["v"]
    if task and task.error and (browsing or task.waiting_since.timestamp() >= since):
        return {"study": study, "error": task.error}
    if task is None or task.error:
        tasks.request(Task.REPORT, study.pk)
        task = Task()
    place = Place.asked(request, since=since, **query)
    return {
        "study": study,
        "poll": reverse("admin:study_report_progress", args=[study.pk]) + place.url,
        "reload": _page_url(request, study, since, query["v"]),
        "progress": task if is_held(task) and task.step and not task.delay else None,
        "step": task.step and step_label(task.step),
        "why_waiting": why_waiting(task, "report"),
    }


PAGES = [
    Page("<int:pk>/report/", report, "study_report", VIEW),
    Page("<int:pk>/report/progress/", report_progress, "study_report_progress", VIEW),
    Page("<int:pk>/report/check/", report_check, "study_report_check", VIEW),
    Page("<int:pk>/report/<slug:version>/<str:name>", report_download, "study_report_file", VIEW),
    Page("<int:pk>/report.json", report_file, "study_report_json", VIEW),
]
