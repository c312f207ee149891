"""The page that every import shares. It previews a file before anything is written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from django.contrib import messages
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotation.admin.importing.form import UploadForm
from annotation.admin.pages import form_page, show, warn
from annotation.errors import InputError
from annotation.tables.reading import read_table
from annotation.tables.table import Layout

ROWS_SHOWN = 5
TEMPLATE = "admin/pages/import.html"


class Result(Protocol):
    @property
    def warnings(self) -> Sequence[str]: ...

    def summary(self) -> str: ...


@dataclass(frozen=True)
class Importer:
    layout: Layout
    # Given the file's content and name.
    run: Callable[[bytes, str], Any]
    # The page to go on to, from what `run` returned.
    next_url: Callable[[Any], str]
    # Where `run` in a transaction that is rolled back would hold the database too long.
    rehearse: Callable[[bytes, str], Result] | None = None


def import_page(
    request: HttpRequest,
    form: UploadForm,
    importer: Importer,
    title: str,
    about: type[Model],
    intro: str,
) -> HttpResponse:
    """The file is sent once to preview and again to import, so that the server keeps no copy."""
    context: dict[str, Any] = {"intro": intro, "button": "Import"}
    if "preview" in request.POST:
        context["preview"] = _preview(form, importer)
        if request.headers.get("HX-Request"):
            return render(request, "admin/pages/import_preview.html", context)
        return show(request, TEMPLATE, title, about, form=form, **context)

    def save() -> HttpResponse:
        result: Result = importer.run(*form.upload())
        warn(request, result.warnings)
        messages.success(request, result.summary())
        return redirect(importer.next_url(result))

    return form_page(request, form, save, title, about, TEMPLATE, **context)


def _preview(form: UploadForm, importer: Importer) -> dict[str, Any]:
    lacking = [f"{field.label}: {field.errors[0]}" for field in form if field.errors]
    if "file" not in form.cleaned_data:
        return {"errors": lacking}
    preview: dict[str, Any] = {}
    upload = form.upload()
    try:
        table = read_table(*upload, importer.layout)
        preview = {
            "count": len(table.rows),
            "columns": table.headers.items(),
            "absent": [name for name in importer.layout.optional if name not in table.headers],
            "rows": [(row.number, map(row.get, table.headers)) for row in table.rows[:ROWS_SHOWN]],
            "warnings": table.warnings,
        }
        del table
        if lacking:
            return preview | {"lacking": lacking}
        result = importer.rehearse(*upload) if importer.rehearse else _undone(importer, *upload)
    except InputError as error:
        return preview | {"errors": str(error).splitlines()}
    return preview | {"summary": result.summary(), "warnings": result.warnings}


@transaction.atomic
def _undone(importer: Importer, content: bytes, filename: str) -> Result:
    result: Result = importer.run(content, filename)
    transaction.set_rollback(True)
    return result
