"""The page that every import shares. It previews a file before anything is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.contrib import messages
from django.db import transaction
from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from annotation.admin.importing.choices import (
    ENCODINGS,
    ColumnChoices,
    file_digest,
    file_options,
    label,
)
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.redlines import redlined
from annotation.admin.pages import show, warn
from annotation.errors import InputError
from annotation.models import Topic
from annotation.studies.version import digest
from annotation.tables.columns.kinds import likelier_kind
from annotation.tables.columns.layout import Layout, ReadOptions
from annotation.tables.reading import read_table
from annotation.tables.table import Row, Table

ROWS_SHOWN = 4
TEMPLATE = "admin/pages/import.html"


class Upload(NamedTuple):
    content: bytes
    filename: str
    options: ReadOptions
    update: bool = False


@dataclass(frozen=True)
class Importer:
    layout: Layout
    # Its result has `warnings` and `summary()`, and may have a `topic` and `updates`.
    run: Callable[[Upload], Any]
    # The page to go on to, from what `run` returned.
    next_url: Callable[[Any], str]
    # Where `run` in a transaction that is rolled back would hold the database too long.
    rehearse: Callable[[Upload], Any] | None = None
    # A private layout's rows, as a page may show them.
    masked: Callable[[Table, list[Row]], list[Row]] | None = None
    can_update: bool = False


def import_page(
    request: HttpRequest,
    form: UploadForm,
    importer: Importer,
    title: str,
    about: type[Model],
    intro: str,
) -> HttpResponse:
    """The file is sent with each preview and again to import, so that the server keeps no copy."""
    is_htmx = bool(request.headers.get("HX-Request"))
    context: dict[str, Any] = {"intro": intro, "form": form}
    if request.method == "POST":
        refusal = []
        if "preview" not in request.POST and form.is_valid():
            try:
                result = _import(request.POST, form, importer)
            except InputError as error:
                refusal = str(error).splitlines()
            else:
                warn(request, result.warnings)
                messages.success(request, result.summary())
                return (HttpResponseClientRedirect if is_htmx else redirect)(
                    importer.next_url(result)
                )
        context["preview"] = preview = _preview(request.POST, form, importer)
        if "preview" not in request.POST:
            preview |= {"was_refused": True, "refusal": [] if "errors" in preview else refusal}
    if is_htmx:
        return render(request, "admin/pages/import_preview.html", context)
    return show(request, TEMPLATE, title, about, **context)


def _import(post: QueryDict, form: UploadForm, importer: Importer) -> Any:
    content, filename = form.upload()
    choices = ColumnChoices.of(post, content, filename, importer.layout)
    options = choices.file_options if choices.are_guesses else choices.options()
    upload = Upload(content, filename, options)
    if not importer.can_update:
        return importer.run(upload)
    # What was chosen holds for the updates that were shown, and for no others.
    with transaction.atomic():
        result = importer.run(upload._replace(update=True))
        choice = _choice(post, result)
        if result.updates and not choice:
            raise InputError("Choose whether to update what the topic has.")
        if choice != "no":
            return result
        transaction.set_rollback(True)
    return importer.run(upload)


def _preview(post: QueryDict, form: UploadForm, importer: Importer) -> dict[str, Any]:
    lacking = [f"{field.label}: {field.errors[0]}" for field in form if field.errors]
    if "file" not in form.cleaned_data:
        return {"errors": lacking}
    content, filename = form.upload()
    preview: dict[str, Any] = {
        "file_digest": file_digest(content),
        "chosen": file_options(post, content),
        "encodings": ENCODINGS.items(),
    }
    try:
        choices = ColumnChoices.of(post, content, filename, importer.layout)
        preview |= choices.context()
        preview["other_kind"] = likelier_kind(choices.sheet.header[1], importer.layout)
        upload = Upload(content, filename, choices.options())
        preview |= _first_rows(upload, importer)
        if lacking:
            return preview | {"lacking": lacking}
        result = _rehearse(importer, upload._replace(update=importer.can_update))
        if importer.can_update and result.updates:
            preview |= redlined(result.updates) | {"update": _choice(post, result)}
            preview["updates_digest"] = digest(result.updates)
            if preview["update"] == "no":
                result = _rehearse(importer, upload)
    except InputError as error:
        return preview | {"errors": str(error).splitlines()}
    topic = getattr(result, "topic", None)
    if topic and not Topic.objects.filter(slug=topic.slug).exists():
        preview["new_topic"] = topic
    return preview | {"summary": result.summary(), "warnings": result.warnings}


def _choice(post: QueryDict, result: Any) -> str:
    is_current = post.get("updates_digest") == digest(result.updates)
    choice = post.get("update", "")
    return choice if is_current and choice in ("yes", "no") else ""


def _first_rows(upload: Upload, importer: Importer) -> dict[str, Any]:
    table = read_table(upload.content, upload.filename, importer.layout, upload.options)
    rows = table.rows[:ROWS_SHOWN]
    if importer.masked:
        rows = importer.masked(table, rows)
    return {
        "count": len(table.rows),
        "names": [label(name) for name in table.headers],
        "rows": [(row.number, [*map(row.get, table.headers)]) for row in rows],
        "warnings": table.warnings,
    }


def _rehearse(importer: Importer, upload: Upload) -> Any:
    if importer.rehearse:
        return importer.rehearse(upload)
    with transaction.atomic():
        result = importer.run(upload)
        transaction.set_rollback(True)
    return result
