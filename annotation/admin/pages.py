"""Admin pages that are steps in the work, and not edits of a row."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import admin, messages
from django.db.models import Model, QuerySet
from django.forms import BaseForm
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header, url_has_allowed_host_and_scheme

from annotation.access.admin import TopicScoped
from annotation.access.rights import require
from annotation.access.scope import focus, topics_with
from annotation.admin.deleting import ExplainsDeletion
from annotation.admin.stale_pages import KeepsNewerWork
from annotation.errors import InputError
from annotation.models import Task, Topic
from annotation.tables.writing import Rows, csv_lines
from annotation.worker.messages import waits_its_turn, why_waiting


@dataclass(frozen=True)
class Page:
    # Where it holds `<int:pk>`, the view is given that row.
    route: str
    view: Callable[..., HttpResponseBase]
    name: str
    permission: str


class AdminWithPages(ExplainsDeletion, KeepsNewerWork):
    pages: Sequence[Page] = ()

    def get_urls(self) -> list[URLPattern]:
        own = [path(page.route, self._guarded(page), name=page.name) for page in self.pages]
        return [*own, *super().get_urls()]

    def _guarded(self, page: Page) -> Callable[..., HttpResponseBase]:
        def view(request: HttpRequest, pk: int | None = None, **kwargs: Any) -> HttpResponseBase:
            vars(request)["page_permission"] = page.permission
            # Finding the row or the topic puts the topic in focus, so that a refusal can name it.
            rows = [] if pk is None else [self.get_object(request, str(pk))]
            if not rows and not request.user.has_perm(page.permission):
                chosen_topic(request)
            require(request.user, page.permission)
            if None in rows:
                raise Http404
            response = page.view(request, *rows, **kwargs)
            if response.status_code == 405:
                reason = "Your login may have run out. Find the button, and press it again."
                return show_error(request, 405, "Nothing was done", reason)
            return response

        return self.admin_site.admin_view(view)


class WorkflowAdmin(TopicScoped, AdminWithPages):
    """A list whose rows are made and changed by pages alone. Django's own forms are shut."""

    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def change_view(self, request: HttpRequest, object_id: str, *args: Any) -> HttpResponse:
        require(request.user, f"{self.opts.app_label}.view_{self.opts.model_name}")
        row = self.get_object(request, object_id)
        if row is None:
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
        return redirect(f"admin:{self.opts.model_name}", row.pk)


def show(
    request: HttpRequest,
    template: str,
    title: str,
    about: Model | type[Model] | None,
    **context: Any,
) -> HttpResponse:
    """`about` is the row or model that the breadcrumbs lead back to."""
    context |= {"title": title, "opts": about._meta if about else None}
    if isinstance(about, Model):
        context["original"] = about
    return render(request, template, admin.site.each_context(request) | context)


def task_progress(task: Task, noun: str, poll: str) -> dict[str, Any]:
    """For admin/pages/task_progress.html, which asks `poll` for itself again every second."""
    return {
        "task": task,
        "noun": noun,
        "poll": poll,
        "counts": f"{task.done:,} of {task.total:,}",
        "why_waiting": why_waiting(task, noun),
        "waits_its_turn": waits_its_turn(task),
    }


def came_from(request: HttpRequest) -> str:
    """The address of the page before, or "" if that was not one of this site's."""
    back = request.headers.get("Referer", "")
    return back if url_has_allowed_host_and_scheme(back, request.get_host()) else ""


def show_error(request: HttpRequest, status: int, title: str, reason: str) -> HttpResponse:
    back = came_from(request)
    # The login page would only send them here again.
    context = {"reason": reason, "came_from": "" if "/login/" in back else back}
    response = show(request, "admin/pages/error.html", title, None, **context)
    response.status_code = status
    return response


def form_page(
    request: HttpRequest,
    form: BaseForm,
    save: Callable[[], HttpResponse],
    title: str,
    about: Model | type[Model] | None,
    template: str = "admin/pages/form.html",
    **context: Any,
) -> HttpResponse:
    """Save a valid form, or show it with what is wrong."""
    if form.is_valid():
        try:
            return save()
        except InputError as error:
            for line in str(error).splitlines():
                form.add_error(None, line)
    return show(request, template, title, about, form=form, **context)


def posted(request: HttpRequest) -> tuple[Any, ...]:
    """The arguments that bind a form on a POST, and leave it unbound otherwise."""
    return (request.POST, request.FILES) if request.method == "POST" else ()


def attempt(request: HttpRequest, action: Callable[[], object], success: str) -> None:
    try:
        action()
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, success)


def warn(request: HttpRequest, warnings: Iterable[str]) -> None:
    for warning in warnings:
        messages.warning(request, warning)


def enter_topic(request: HttpRequest, topic: Topic) -> None:
    """From here on, permissions are those in this topic. The page's own must hold there."""
    focus(request.user, topic)
    require(request.user, vars(request)["page_permission"])


def page_topics(request: HttpRequest) -> QuerySet[Topic]:
    """The topics in which the researcher may use the page that they are on."""
    return topics_with(request.user, vars(request)["page_permission"])


def chosen_topic(request: HttpRequest) -> Topic | None:
    """The topic in the address, or the only one that there is."""
    topics = page_topics(request)
    if slug := request.GET.get("topic"):
        topics = topics_with(request.user).filter(slug=slug.replace("\0", " "))
        get_object_or_404(topics)
    if len(found := topics[:2]) != 1:
        return None
    enter_topic(request, found[0])
    return found[0]


def ask_for_topic(request: HttpRequest, title: str, about: type[Model]) -> HttpResponse:
    return show(request, "admin/pages/choose_topic.html", title, about, topics=page_topics(request))


def csv_download(name: str, columns: Sequence[str], rows: Rows) -> StreamingHttpResponse:
    lines = csv_lines(columns, rows, bom=True)
    headers = _attachment(f"{name}.csv")
    return StreamingHttpResponse(lines, content_type="text/csv; charset=utf-8", headers=headers)


def json_download(name: str, content: dict[str, Any]) -> JsonResponse:
    options = {"indent": 2, "allow_nan": False}
    return JsonResponse(content, json_dumps_params=options, headers=_attachment(f"{name}.json"))


def _attachment(filename: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, filename) or ""}
