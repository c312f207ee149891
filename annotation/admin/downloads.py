"""Files to download. A table comes in the format that its link asks for."""

import io
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, BinaryIO

from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from annotation.admin.pages import came_from, csv_download, show, show_error, task_progress
from annotation.errors import Crowded, InputError
from annotation.models import Task
from annotation.reports.files import NO_SUCH_FILE, content_type, file_response
from annotation.reports.kept_files.orders import Order, unnoted
from annotation.tables.writing import WRITERS, Rows
from annotation.worker import tasks


def table_ending(request: HttpRequest) -> str:
    """CSV, unless the address has `format=xlsx`."""
    return ".xlsx" if request.GET.get("format") == "xlsx" else ".csv"


def table_download(
    request: HttpRequest, name: str, columns: Sequence[str], rows: Rows
) -> HttpResponseBase:
    if table_ending(request) == ".csv":
        return csv_download(name, columns, rows)
    write = partial(WRITERS[".xlsx"], columns, rows)
    return file_download(request, f"{name}.xlsx", write, came_from(request) or "admin:index")


def file_download(
    request: HttpRequest, filename: str, write: Callable[[BinaryIO], object], back: str
) -> HttpResponseBase:
    """The file is written whole first, so that a refusal can lead `back` with its reason."""
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    try:
        write(file)
    except InputError as error:
        file.close()
        return _refused(request, str(error), back)
    file.seek(0)
    return _attached(file, filename)


def report_file_download(
    request: HttpRequest, filename: str, order: Order, back: str
) -> HttpResponseBase:
    """With no worker it needs no disk, since a report's files fit in memory."""
    if tasks.can_hand_over():
        return ordered_download(request, filename, order, back)
    try:
        order.write(file := io.BytesIO(), unnoted, *order.arguments)
    except InputError as error:
        return _refused(request, str(error), back)
    return file_response(filename, file.getvalue())


def ordered_download(
    request: HttpRequest, filename: str, order: Order, back: str
) -> HttpResponseBase:
    """The worker makes it. A script waits for the file, and a browser is shown its progress."""
    if "since" in request.GET:
        return _awaited(request, filename, order, back)
    if not tasks.can_hand_over():
        return file_download(
            request, filename, lambda file: order.write(file, unnoted, *order.arguments), back
        )
    if "text/html" not in request.headers.get("Accept", ""):
        return _for_script(request, filename, order, back)
    since = time.time()
    if not isinstance(found := order.ask_briefly(since), Task):
        return _attached(found, filename)
    if found.error:
        return _failed(request, filename, found, back)
    # In the address, so that a reload waits for the same file.
    query = request.GET.copy()
    query.update({"since": str(since), "back": came_from(request)})
    return redirect(f"{request.path}?{query.urlencode()}")


def waiting_since(request: HttpRequest) -> float:
    """When the page that polls was first asked for."""
    now = time.time()
    try:
        since = float(request.GET["since"])
    except (KeyError, ValueError):
        return now
    return min(since, now) if math.isfinite(since) else now


def awaiting(
    request: HttpRequest, task: Task, noun: str, since: float, poll: str = ""
) -> dict[str, Any]:
    """For reports/awaited.html, which asks `poll` or else this address, with the same query."""
    query = request.GET.copy()
    query["since"] = str(since)
    # What a page had seen is gone from it, so it takes whatever comes.
    query.pop("seen", None)
    task.step = task.step or f"Computing the {noun}"
    return task_progress(task, noun, f"{poll or request.path}?{query.urlencode()}")


def _for_script(request: HttpRequest, filename: str, order: Order, back: str) -> HttpResponseBase:
    try:
        return _attached(order.wait(), filename)
    except Crowded as error:
        response = show_error(request, 503, "The server is busy", str(error))
        error.mark(response)
        return response
    except InputError as error:
        if str(error) == NO_SUCH_FILE:
            raise Http404(NO_SUCH_FILE) from error
        # A script would follow a redirect, and save that page as its file.
        return show_error(request, 400, f"{filename} could not be made", str(error))


def _awaited(request: HttpRequest, filename: str, order: Order, back: str) -> HttpResponseBase:
    asked = request.GET.get("back", "")
    if "://" in asked and url_has_allowed_host_and_scheme(asked, request.get_host()):
        back = asked
    found, polls = order.ask(waiting_since(request)), "HX-Request" in request.headers
    address = request.get_full_path()
    context: dict[str, Any] = {"filename": filename, "address": address, "back": back}
    if isinstance(found, Task):
        if found.error and not polls:
            return _failed(request, filename, found, back)
        found.step = found.step or "Making the file"
        context |= task_progress(found, "download", address)
    elif polls:
        found.close()
    else:
        return _attached(found, filename)
    if polls:
        return render(request, "admin/pages/download_progress.html", context)
    return show(request, "admin/pages/download.html", "Download", None, **context)


def _failed(request: HttpRequest, filename: str, task: Task, back: str) -> HttpResponse:
    reason = task.error
    if reason != NO_SUCH_FILE:
        reason = f"{filename} could not be made. {reason}"
    return _refused(request, reason, back)


def _refused(request: HttpRequest, reason: str, back: str) -> HttpResponse:
    if reason == NO_SUCH_FILE:
        raise Http404(reason)
    messages.error(request, reason)
    return redirect(back)


def _attached(file: BinaryIO, filename: str) -> FileResponse:
    kind = content_type(filename)
    return FileResponse(file, as_attachment=True, filename=filename, content_type=kind)
