"""What a large draft shows while a worker allocates it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.admin.actions import Action, Actions
from annotation.admin.pages import Page, attempt, show, task_progress, warn
from annotation.allocation.summary import balance, design_warnings
from annotation.models import Study, Task
from annotation.studies.allocating import marks
from annotation.studies.allocating.marks import Step
from annotation.worker import tasks

VIEW, CHANGE, DELETE = (f"annotation.{verb}_study" for verb in ("view", "change", "delete"))
# These show none of its pairs, places or assignments.
MEANWHILE = ("study", "study_design", "study_delete")
NOT_YET = "That has to wait until the study is allocated. Nothing was done."


def when_allocated(page: Page) -> Page:
    """Every other page of a study leads to the progress, so a new page cannot forget to."""
    if "<int:pk>" not in page.route or page.name in MEANWHILE:
        return page
    view: Callable[..., HttpResponseBase] = page.view

    def guarded(request: HttpRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
        if not study.allocating:
            return view(request, study, **kwargs)
        messages.warning(request, NOT_YET)
        return _to_study(request, study)

    return replace(page, view=guarded)


def allocating_page(request: HttpRequest, study: Study) -> HttpResponse:
    steps, task = marks.steps_of(study), _task(study)

    def to(label: str, page: str, permission: str, post: bool = True) -> Action:
        address = reverse(f"admin:study_{page}", args=[study.pk])
        return Action(label, address, [permission], post=post)

    again = [to("Try again", "allocate_again", CHANGE)] if task.error else []
    beside = [to("Cancel", "cancel_allocation", CHANGE)] if marks.can_cancel(study) else []
    if Step.COPY not in steps:
        beside.append(to("Edit the design", "design", CHANGE, post=False))
    more = [to("Delete", "delete", DELETE, post=False)]
    context = _progress(study, task) | {
        "study": study,
        "steps": steps,
        "actions": Actions.allowed(request.user, again, beside, more),
    }
    return show(request, "admin/pages/study_allocating.html", study.name, study, **context)


def progress(request: HttpRequest, study: Study) -> HttpResponse:
    if study.allocating and request.headers.get("HX-Request") and not (task := _task(study)).error:
        return render(request, "admin/pages/task_progress.html", _progress(study, task))
    if not (study.allocating or study.allocation_failure):
        is_open = study.status == Study.Status.OPEN
        messages.success(request, "The study is open." if is_open else "The draft is ready.")
        if study.draws_pairs and not is_open:
            warn(request, design_warnings(study, balance(study)))
    return _to_study(request, study)


@require_POST
def cancel(request: HttpRequest, study: Study) -> HttpResponse:
    attempt(request, lambda: marks.cancel(study, marks.leave_to_worker), "Cancelled.")
    return _to_study(request, study)


@require_POST
def try_again(request: HttpRequest, study: Study) -> HttpResponse:
    if study.allocating:
        marks.leave_to_worker(study)
    return _to_study(request, study)


def _task(study: Study) -> Task:
    """Until a worker's sweep asks for a lost one, it looks like one that has yet to start."""
    return tasks.find(Task.ALLOCATE, study.pk) or Task()


def _progress(study: Study, task: Task) -> dict[str, Any]:
    return task_progress(task, "allocation", reverse("admin:study_allocating", args=[study.pk]))


def _to_study(request: HttpRequest, study: Study) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponse(headers={"HX-Redirect": reverse("admin:study", args=[study.pk])})
    return redirect("admin:study", study.pk)


PAGES = [
    Page("<int:pk>/allocating/", progress, "study_allocating", VIEW),
    Page("<int:pk>/allocating/cancel/", cancel, "study_cancel_allocation", CHANGE),
    Page("<int:pk>/allocating/again/", try_again, "study_allocate_again", CHANGE),
]
