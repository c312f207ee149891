"""The progress bar of a large deletion, whose rows a worker clears away afterwards."""

from django.core.signing import BadSignature
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from annotation.admin.deleting import clearing_signer
from annotation.admin.pages import show, task_progress
from annotation.models import Task
from annotation.models.topics import staging_topics
from annotation.worker import tasks


def clearing(request: HttpRequest) -> HttpResponse:
    try:
        pk = int(clearing_signer().unsign(request.GET.get("of", "")))
    except BadSignature as error:
        raise Http404 from error
    context = {}
    if staging_topics().filter(pk=pk).exists():
        task = tasks.find(Task.DISCARD, pk) or Task()
        context = task_progress(task, "clearing", request.get_full_path())
    if "HX-Request" in request.headers:
        return render(request, "admin/pages/clearing_progress.html", context)
    return show(request, "admin/pages/clearing.html", "Clearing away deleted rows", None, **context)
