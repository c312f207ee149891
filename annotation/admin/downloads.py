"""Files to download. A table comes in the format that its link asks for."""

import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import BinaryIO

from django.contrib import messages
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from annotation.admin.pages import came_from, csv_download
from annotation.errors import InputError
from annotation.tables.writing import WRITERS, Rows


def table_download(
    request: HttpRequest, name: str, columns: Sequence[str], rows: Rows
) -> HttpResponseBase:
    """CSV, unless the address has `format=xlsx`."""
    if request.GET.get("format") != "xlsx":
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
        messages.error(request, str(error))
        return redirect(back)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=filename)
