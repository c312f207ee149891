"""A large import on its page: its progress, its question, and how it ended."""

from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRedirect

from annotation.admin.importing.redlines import redlined
from annotation.admin.pages import show, task_progress, warn
from annotation.imports.importer import UpdateChoice
from annotation.imports.large.life_cycle import State, answer, end, tidy
from annotation.imports.updates.record import Update, Updates
from annotation.models import LargeImport, Task
from annotation.worker import tasks

CANCELLED = "The import was cancelled. Nothing was saved, and its file is deleted."


def unseen_imports(user: Any) -> QuerySet[LargeImport]:
    """Theirs that go on, or whose end they have not been shown."""
    return LargeImport.objects.filter(user=user.pk, seen=False).defer("asked", "outcome")


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    return (HttpResponseClientRedirect if "HX-Request" in request.headers else redirect)(url)


def finished(request: HttpRequest, summary: str, warnings: Iterable[str], url: str) -> HttpResponse:
    warn(request, warnings)
    messages.success(request, summary)
    return go_to(request, url)


def progress_page(request: HttpRequest, about: type[Model]) -> HttpResponse:
    number = request.GET["import"]
    if not (number.isascii() and number.isdecimal() and len(number) < 18):
        raise Http404
    row = get_object_or_404(LargeImport, pk=number, user=request.user.pk)
    if request.method == "POST":
        _decide(request, row)
        return redirect(row.url)
    tidy()
    # The task first: it goes in the step that ends the import.
    task = tasks.find(Task.IMPORT, row.pk)
    row.refresh_from_db()
    context: dict[str, Any] = {"row": row}
    if row.state == State.WAITING:
        task = task or Task()
        # One row of a file can make several in the database, so their number would mislead.
        share = {"counts": f"{100 * task.done // task.total}%"}
        context |= task_progress(task, "import", row.url) | share
    if "HX-Request" in request.headers:
        is_waiting = row.state == State.WAITING
        template = "admin/pages/task_progress.html"
        return render(request, template, context) if is_waiting else go_to(request, row.url)
    if not (row.file or row.seen):
        LargeImport.objects.filter(pk=row.pk).update(seen=True)
    if row.state == State.DONE:
        return finished(request, **row.outcome)
    if row.state == State.CANCELLED:
        messages.info(request, CANCELLED)
        return redirect(row.page)
    if row.state == State.ASKING:
        updates = Updates()
        updates += (Update(*each) for each in row.outcome["updates"])
        context["preview"] = redlined(updates) | {"updates_digest": row.outcome["digest"]}
    return show(request, "admin/pages/import_progress.html", row.title, about, **context)


def _decide(request: HttpRequest, row: LargeImport) -> None:
    if "cancel" in request.POST:
        end(row, State.CANCELLED)
        if LargeImport.objects.filter(pk=row.pk, state=State.DONE).exists():
            messages.warning(request, "The import had already finished, so it was not cancelled.")
    elif request.POST.get("update") in ("yes", "no"):
        answer(row, UpdateChoice(request.POST["update"], request.POST.get("updates_digest", "")))
    else:
        messages.error(request, "Choose whether to update what the topic has.")
