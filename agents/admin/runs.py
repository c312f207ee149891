"""A run's page: its progress, controls and results."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from agents.admin.launch import draft_validation, new_refinement
from agents.admin.sensitive import SENSITIVE
from agents.loop.history import best_index
from agents.models import Run
from agents.refinement.records import target_means
from agents.refinement.validation import TEXTS_PER_PROMPT
from agents.report_document import run_document
from agents.reports import run_report
from agents.runs import control
from agents.runs.jobs import JOBS
from annotation.admin.pages import Page, WorkflowAdmin, attempt, json_download, show, warn

VIEW, ADD, CHANGE = (f"agents.{verb}_run" for verb in ("view", "add", "change"))


def overview(request: HttpRequest, run: Run) -> HttpResponse:
    generators = run.generators.select_related("claim", "kpi")
    return show(
        request,
        "admin/pages/run.html",
        str(run),
        run,
        # The page shows the message itself, beside the buttons.
        document=run_document(run, run_report(run) | {"message": ""}),
        generators=generators,
        validation_texts=2 * TEXTS_PER_PROMPT * len(generators),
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
        Page("<int:pk>/validate/", draft_validation, "run_validate", ADD),
    ]
