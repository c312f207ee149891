"""A table as a file, in the format that its link asks for."""

import tempfile
from collections.abc import Sequence

from django.contrib import messages
from django.http import FileResponse, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme

from annotation.admin.pages import csv_download
from annotation.errors import InputError
from annotation.tables.writing import WRITERS, Rows


def table_download(
    request: HttpRequest, name: str, columns: Sequence[str], rows: Rows
) -> HttpResponseBase:
    """CSV, unless the address has `format=xlsx`."""
    if request.GET.get("format") != "xlsx":
        return csv_download(name, columns, rows)
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    try:
        WRITERS[".xlsx"](columns, rows, file)
    except InputError as error:
        file.close()
        messages.error(request, str(error))
        back = request.headers.get("Referer", "")
        is_ours = url_has_allowed_host_and_scheme(back, {request.get_host()})
        return redirect(back if is_ours else "admin:index")
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.xlsx")
