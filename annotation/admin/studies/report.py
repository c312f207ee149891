"""A study's report, its progress while it is computed, and its downloads."""

import math
import mimetypes
import time
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django_htmx.http import HttpResponseClientRedirect

from annotation.admin.pages import Page, json_download, show
from annotation.models import Study, Task
from annotation.reports.building import current_report
from annotation.reports.downloads import as_of, download
from annotation.reports.refinement_starts import refinement_starts
from annotation.reports.store import Stamp, Store, Stored
from annotation.reports.study_report import ReportContext, has_at_most, report_json
from annotation.reports.version import report_version
from annotation.worker import tasks
from annotation.worker.lease import is_held
from annotation.worker.messages import why_waiting

VIEW = "annotation.view_study"
# A study this small is computed while the page loads.
MAX_INLINE_JUDGMENTS = 300
# Beyond this, reading its version takes so long that a stored report is shown first.
MAX_PROMPTLY_CHECKED = 200_000
# The page shows this much of a table. Downloads hold all of it.
MAX_ROWS_SHOWN = 150

# The steps that are no section.
_STEPS = {
    "reading": "Reading the judgments",
    "figures": "Drawing the figures",
}


def report(request: HttpRequest, study: Study) -> HttpResponse:
    # While people judge, a report is behind by the time it is ready. Whoever has waited for one
    # since some moment gets it all the same, with a notice.
    since = _since(request)
    store = Store(study.pk)
    stamp = store.stamp()
    finished = stamp if stamp and stamp.complete and stamp.drawn and not request.GET else None
    unchecked = None if not finished or has_at_most(study, MAX_PROMPTLY_CHECKED) else finished
    version = unchecked.version if unchecked else report_version(study, ReportContext.of(study))
    stored = store.load() if stamp and _serves(stamp, version, since) else None
    # It may have been replaced between the two readings.
    if stored and not _serves(stored.stamp, version, since):
        stored = None
    ready = stored is not None and stored.stamp.complete
    if not ready and has_at_most(study, MAX_INLINE_JUDGMENTS):
        stored, ready = current_report(study, drawn=True), True
    context: dict[str, Any] = {"study": study, "ready": ready}
    if not ready:
        context |= _waiting(study, version, since, partial=stored is not None)
    if stored:
        context |= {
            "document": stored.document,
            "as_of": as_of(stored),
            "behind": stored.stamp.version != version,
            "unchecked": unchecked and stored.stamp.version,
            "row_limit": MAX_ROWS_SHOWN,
        }
    if stored and ready:
        context["files"] = (
            f"{reverse('admin:study_report', args=[study.pk])}{stored.stamp.version}/"
        )
        if request.user.has_perm("agents.add_run"):
            context["starts"] = refinement_starts(study, stored)
    return show(request, "admin/pages/report.html", f"Report: {study}", study, **context)


def report_progress(request: HttpRequest, study: Study) -> HttpResponse:
    since, version = _since(request), request.GET.get("version", "")
    partial, stamp = "partial" in request.GET, Store(study.pk).stamp()
    if stamp and _serves(stamp, version, since) and (stamp.complete or not partial):
        return HttpResponseClientRedirect(_page_url(study, since))
    return render(request, "reports/progress.html", _waiting(study, version, since, partial))


def report_check(request: HttpRequest, study: Study) -> HttpResponse:
    """Takes the place of the notice on a report that was shown before its version was read."""
    behind = request.GET.get("version") != report_version(study, ReportContext.of(study))
    return render(request, "reports/freshness.html", {"study": study, "behind": behind})


def report_file(request: HttpRequest, study: Study) -> JsonResponse:
    return json_download(f"{study.slug}-report", report_json(study, current_report(study).report))


def report_download(request: HttpRequest, study: Study, version: str, name: str) -> HttpResponse:
    """`version` ties a file to the page that offered it. "current" needs no page."""
    stored: Stored | None = (
        current_report(study) if version == "current" else Store(study.pk).load()
    )
    if not stored or not stored.stamp.complete or version not in ("current", stored.stamp.version):
        messages.warning(request, "The data have changed since that page. Download from this one.")
        return redirect("admin:study_report", study.pk)
    content = download(study, stored, name)
    if content is None:
        raise Http404(f"The report has no file {name}.")
    disposition = content_disposition_header(True, f"{study.slug}-{name}") or ""
    kind = mimetypes.guess_type(name)[0] or "text/plain"
    kind += "; charset=utf-8" * kind.startswith("text/")
    return HttpResponse(content, content_type=kind, headers={"Content-Disposition": disposition})


def _since(request: HttpRequest) -> float:
    now = time.time()
    try:
        since = float(request.GET["since"])
    except (KeyError, ValueError):
        return now
    return min(since, now) if math.isfinite(since) else now


def _serves(stamp: Stamp, version: str, since: float) -> bool:
    return stamp.drawn and (stamp.version == version or stamp.as_of >= since)


def _page_url(study: Study, since: float) -> str:
    return f"{reverse('admin:study_report', args=[study.pk])}?since={since}"


def _waiting(study: Study, version: str, since: float, partial: bool) -> dict[str, Any]:
    task = tasks.find(Task.REPORT, study.pk)
    if task and task.error and task.waiting_since.timestamp() >= since:
        return {"study": study, "error": task.error}
    if task is None or task.error:
        tasks.request(Task.REPORT, study.pk)
        task = Task()
    query = {"since": since, "version": version} | ({"partial": 1} if partial else {})
    return {
        "study": study,
        "poll": f"{reverse('admin:study_report_progress', args=[study.pk])}?{urlencode(query)}",
        "reload": _page_url(study, since),
        "progress": task if is_held(task) and task.step else None,
        "step": task.step and _step_label(task.step),
        "why_waiting": why_waiting(task, "report"),
    }


def _step_label(step: str) -> str:
    from analysis.sections.registry import section_specs
    from analysis.sections.spec import SectionSpec

    labels = _STEPS | {key: spec.progress for key, spec in section_specs().items()}
    return labels.get(step, SectionSpec.progress)


PAGES = [
    Page("<int:pk>/report/", report, "study_report", VIEW),
    Page("<int:pk>/report/progress/", report_progress, "study_report_progress", VIEW),
    Page("<int:pk>/report/check/", report_check, "study_report_check", VIEW),
    Page("<int:pk>/report/<slug:version>/<str:name>", report_download, "study_report_file", VIEW),
    Page("<int:pk>/report.json", report_file, "study_report_json", VIEW),
]
