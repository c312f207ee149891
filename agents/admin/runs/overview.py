"""A run's page: its progress, spend, controls and results, kept up to date while it goes."""

from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, reverse
from django_htmx.http import HttpResponseClientRefresh

from agents.admin.runs.actions import run_actions
from agents.admin.runs.controls import CONTROL_PAGES
from agents.admin.runs.experiments import EXPERIMENT_PAGES
from agents.admin.runs.launch import launch_page, new_refinement
from agents.admin.runs.prompts import PROMPT_PAGES
from agents.models import Run
from agents.permissions import SENSITIVE
from agents.runs import stalls
from agents.runs.cost.money import dollars
from agents.runs.jobs import JOBS, Report
from agents.runs.next_steps import launch_url
from agents.runs.reports import kept
from agents.runs.reports.exports import export_table
from agents.runs.reports.left_out import NAMED_SUBJECTS, by_subject
from agents.runs.reports.report import run_report, run_state
from agents.runs.snapshot.role_models import models_by_role
from agents.workers import why_waiting
from annotation.access.rights import require
from annotation.admin.downloads import (
    awaiting,
    ordered_download,
    report_file_download,
    table_download,
    table_ending,
    waiting_since,
)
from annotation.admin.pages import Page, WorkflowAdmin, json_download, show
from annotation.models import Task
from annotation.reports.page.place import Place
from annotation.worker import tasks

VIEW, ADD = (f"agents.{verb}_run" for verb in ("view", "add"))
SET_ASIDE = (
    "These are set aside, and cost nothing more. Once the rest is done, you can finish without "
    "them or try them again."
)
CHOICE = "If you finish without these, the rest is kept and the report says what was left out."
GO_ON = (
    f"{stalls.NOT_TRIED} If the fault lies with these alone, go on with the rest, and decide on "
    "them afterwards."
)
PAID = " Trying again, with this model or another, pays for new calls."


def overview(request: HttpRequest, run: Run) -> HttpResponse:
    # First, so that no button decides on a stall which is newer than those that the page names.
    actions = run_actions(run, request.user)
    context = _results(request, run) | _progress(run, run_state(run))
    # The way out of a wrong key, limit or price.
    if run.status == Run.Status.PAUSED and request.user.has_perm("agents.change_modelprofile"):
        context["profiles"] = dict.fromkeys(each.profile for each in models_by_role(run).values())
    return show(request, "admin/pages/run.html", run.heading, run, actions=actions, **context)


def progress(request: HttpRequest, run: Run) -> HttpResponse:
    if run.status not in Run.ACTIVE:
        return HttpResponseClientRefresh()
    return render(request, "admin/pages/run_progress.html", _progress(run, run_state(run)))


def results(request: HttpRequest, run: Run) -> HttpResponse:
    """Drawn again only once the run has moved on from what the page has seen."""
    if "since" in request.GET and "HX-Request" not in request.headers:
        return redirect(reverse("admin:run", args=[run.pk]) + Place.asked(request).url)
    seen = request.GET.get("seen")
    if seen == _mark(run.status, JOBS[run.kind].progress(run)[0], run.stalls.count()):
        return HttpResponse(status=204)
    context = _results(request, run)
    if seen and seen == context.get("seen"):
        return HttpResponse(status=204)
    return render(request, "admin/pages/run_results.html", context)


def report_file(request: HttpRequest, run: Run) -> HttpResponseBase:
    if JOBS[run.kind].rests_on:
        return _download(request, run, f"run-{run.pk}.json", "report.json")
    return json_download(f"run-{run.pk}", run_report(run))


def report_download(request: HttpRequest, run: Run, name: str) -> HttpResponseBase:
    return _download(request, run, f"run-{run.pk}-{name}", name)


def _download(request: HttpRequest, run: Run, filename: str, name: str) -> HttpResponseBase:
    back = reverse("admin:run", args=[run.pk])
    return report_file_download(request, filename, kept.file_order(run, name), back)


def table_file(request: HttpRequest, run: Run, name: str) -> HttpResponseBase:
    export = JOBS[run.kind].exports.get(name)
    if export is None:
        raise Http404
    if export.sensitive:
        require(request.user, SENSITIVE)
    if tasks.can_hand_over():
        ending, back = table_ending(request), reverse("admin:run", args=[run.pk])
        order = kept.table_order(run, name, ending)
        return ordered_download(request, f"run-{run.pk}-{name}{ending}", order, back)
    return table_download(request, f"run-{run.pk}-{name}", *export_table(run, name))


def _mark(status: str, done: int, stalled: int) -> str:
    """How far a page has seen the run get."""
    return f"{status}-{done}" + f"-{stalled}" * bool(stalled)


def _progress(run: Run, state: Report) -> dict[str, Any]:
    return {
        "run": run,
        "active": run.status in Run.ACTIVE,
        "state": state,
        "spent": dollars(state["usage"]["cost"]),
        "allowed": dollars(run.budget_dollars),
        "faults": sum(state["unanswered"]["faults"].values()),
        "why_waiting": why_waiting(run),
        "stalled": _stalled(run, state),
    }


def _stalled(run: Run, state: Report) -> dict[str, Any] | None:
    subjects = by_subject([row for row in state["stalls"] if not row["left_out"]])
    if not subjects or run.status not in Run.RESUMABLE:
        return None
    if not (awaited := stalls.awaits_decision(run)):
        advice = SET_ASIDE
    elif not stalls.can_finish(run):
        advice = stalls.NOTHING_LEFT
    else:
        advice = GO_ON if stalls.NOT_TRIED in run.message else CHOICE
        advice += PAID * bool(stalls.lacks_replies(stalls.undecided(run)))
    return {
        "subjects": subjects[:NAMED_SUBJECTS],
        "more": len(subjects[NAMED_SUBJECTS:]),
        "advice": advice,
        "awaited": awaited,
    }


def _results(request: HttpRequest, run: Run) -> dict[str, Any]:
    job, since, active = JOBS[run.kind], waiting_since(request), run.status in Run.ACTIVE
    context = {
        "run": run,
        "job": job,
        "active": active,
        "place": Place.asked(request),
        "files": reverse("admin:run_report_file", args=[run.pk, "-"]).removesuffix("-"),
    }
    found = kept.shown(run).ask(since)
    # A run under way moves on before any drawing of it is ready, and its page asks again anyway.
    if isinstance(found, Task) and active and not found.error:
        found = kept.shown(run).kept(since=0) or found
    if isinstance(found, Task):
        poll = reverse("admin:run_results", args=[run.pk])
        return context | awaiting(request, found, "report", since, poll)
    report = found.report
    seen = _mark(report["status"], report["progress"]["done"], len(report["stalls"]))
    return job.context(run) | context | {"seen": seen, "document": found.document}


@admin.register(Run)
class RunAdmin(WorkflowAdmin):
    list_display = ["__str__", "kind", "topic", "profile", "status", "created_at"]
    list_filter = ["status", "kind", "topic"]
    linked_lookups = ("status__in",)
    list_select_related = ["topic", "profile", "parent"]
    list_before_template = "admin/pages/run_list_buttons.html"
    pages = [
        Page("add/", new_refinement, "run_new", ADD),
        Page("add/<slug:kind>/", launch_page, "run_launch", ADD),
        Page("<int:pk>/", overview, "run", VIEW),
        Page("<int:pk>/progress/", progress, "run_progress", VIEW),
        Page("<int:pk>/results/", results, "run_results", VIEW),
        Page("<int:pk>/report.json", report_file, "run_report_json", VIEW),
        Page("<int:pk>/report/<str:name>", report_download, "run_report_file", VIEW),
        Page("<int:pk>/tables/<slug:name>.csv", table_file, "run_table", VIEW),
        *CONTROL_PAGES,
        *EXPERIMENT_PAGES,
        *PROMPT_PAGES,
    ]

    def get_urls(self) -> list[URLPattern]:
        self.pages = [*RunAdmin.pages, *(page for job in JOBS.values() for page in job.pages)]
        return super().get_urls()

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        launches = [
            (job.label, launch_url(kind))
            for kind, job in JOBS.items()
            if job.form
            and not job.form.needs_parent
            and request.user.has_perms([ADD, *job.form.permissions])
        ]
        return super().changelist_view(request, {"launches": launches, **(extra_context or {})})
