"""A run's page: its progress, controls and results."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from agents.admin.launch import launch_page, new_refinement
from agents.admin.sensitive import SENSITIVE
from agents.loop.history import best_index
from agents.models import Run
from agents.refinement.records import target_means
from agents.report_document import run_document
from agents.reports import run_report
from agents.runs import control
from agents.runs.exports import export_table
from agents.runs.jobs import JOBS
from annotation.admin.pages import (
    Page,
    WorkflowAdmin,
    attempt,
    csv_download,
    json_download,
    show,
    warn,
)

VIEW, ADD, CHANGE = (f"agents.{verb}_run" for verb in ("view", "add", "change"))


def overview(request: HttpRequest, run: Run) -> HttpResponse:
    generators = run.generators.select_related("claim", "kpi")
    job = JOBS[run.kind]
    steps = [*job.next_steps(run), *(step for each in JOBS.values() for step in each.offers(run))]
    return show(
        request,
        "admin/pages/run.html",
        str(run),
        run,
        # The page shows the message itself, beside the buttons.
        document=run_document(run, run_report(run) | {"message": ""}),
        generators=generators,
        job=job,
        next_steps=[step for step in steps if request.user.has_perms(step.permissions)],
        **job.context(run),
        **_state(run),
    )


def progress(request: HttpRequest, run: Run) -> HttpResponse:
    if run.status not in Run.ACTIVE:
        return HttpResponseClientRefresh()
    return render(request, "admin/pages/run_progress.html", _state(run))


def generator_page(request: HttpRequest, run: Run, number: int) -> HttpResponse:
    generator = get_object_or_404(
        run.generators.prefetch_related("iterations__prompt"), number=number
    )
    means = target_means(generator)
    names = {kpi["slug"]: kpi["name"] for kpi in run.inputs["qualities"]}
    iterations = [
        {
            "row": iteration,
            "kpis": [
                (name, iteration.scores[slug], (iteration.feedback or {}).get(slug))
                for slug, name in names.items()
            ],
        }
        for iteration in generator.iterations.all()
    ]
    return show(
        request,
        "admin/pages/generator.html",
        f"Claim {generator.claim.key}, {names[generator.brief['target']]}",
        run,
        run=run,
        generator=generator,
        iterations=iterations,
        best=best_index(means) + 1 if means else None,
        sensitive=request.user.has_perm(SENSITIVE),
    )


def report_file(request: HttpRequest, run: Run) -> JsonResponse:
    return json_download(f"run-{run.pk}", run_report(run))


def table_file(request: HttpRequest, run: Run, name: str) -> StreamingHttpResponse:
    export = JOBS[run.kind].exports.get(name)
    if export is None:
        raise Http404
    if export.sensitive and not request.user.has_perm(SENSITIVE):
        raise PermissionDenied
    return csv_download(f"run-{run.pk}-{name}", *export_table(run, name))


@require_POST
def pause(request: HttpRequest, run: Run) -> HttpResponse:
    attempt(request, lambda: control.pause(run), "Paused. Calls in flight will still be saved.")
    return redirect("admin:run", run.pk)


@require_POST
def resume(request: HttpRequest, run: Run) -> HttpResponse:
    attempt(request, lambda: warn(request, control.resume(run)), "Resumed.")
    control.nudge(run.pk)
    return redirect("admin:run", run.pk)


@require_POST
def cancel(request: HttpRequest, run: Run) -> HttpResponse:
    attempt(request, lambda: control.cancel(run), "Cancelled. What it finished is kept.")
    return redirect("admin:run", run.pk)


def _state(run: Run) -> dict[str, Any]:
    done, total = JOBS[run.kind].progress(run)
    return {
        "run": run,
        "active": run.status in Run.ACTIVE,
        "done": done,
        "total": total,
        "calls": run.calls.count(),
        "lacks_worker": control.lacks_worker(run),
    }


@admin.register(Run)
class RunAdmin(WorkflowAdmin):
    list_display = ["__str__", "kind", "topic", "profile", "status", "created_at"]
    list_filter = ["status", "topic"]
    list_select_related = ["topic", "profile", "parent"]
    list_before_template = "admin/pages/run_list_buttons.html"
    pages = [
        Page("add/", new_refinement, "run_new", ADD),
        Page("<int:pk>/", overview, "run", VIEW),
        Page("<int:pk>/progress/", progress, "run_progress", VIEW),
        Page("<int:pk>/generators/<int:number>/", generator_page, "run_generator", VIEW),
        Page("<int:pk>/report.json", report_file, "run_report_json", VIEW),
        Page("<int:pk>/pause/", pause, "run_pause", CHANGE),
        Page("<int:pk>/resume/", resume, "run_resume", CHANGE),
        Page("<int:pk>/cancel/", cancel, "run_cancel", CHANGE),
        Page("add/<slug:kind>/", launch_page, "run_launch", ADD),
        Page("<int:pk>/tables/<slug:name>.csv", table_file, "run_table", VIEW),
    ]

    def get_urls(self) -> list[URLPattern]:
        self.pages = [*RunAdmin.pages, *(page for job in JOBS.values() for page in job.pages)]
        return super().get_urls()
