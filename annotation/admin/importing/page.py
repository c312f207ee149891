"""The page that every import shares. It previews a file before anything is written."""

from typing import Any
from urllib.parse import urlencode

from django.db.models import Model
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from annotation.admin.importing.choices import (
    ENCODINGS,
    ColumnChoices,
    file_digest,
    file_options,
    for_preview,
    label,
)
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.progress import finished, go_to, progress_page, unseen_imports
from annotation.admin.importing.redlines import redlined
from annotation.admin.pages import show
from annotation.errors import InputError
from annotation.imports.importer import Importer, UpdateChoice, Upload
from annotation.imports.large.life_cycle import request_import
from annotation.imports.plans import store
from annotation.models import Topic
from annotation.studies.version import digest
from annotation.tables.columns.kinds import likelier_kind
from annotation.tables.reading import read_table
from annotation.tables.table import Table

ROWS_SHOWN = 4
TEMPLATE = "admin/pages/import.html"


def import_page(
    request: HttpRequest,
    form: UploadForm,
    kind: type[Importer],
    title: str,
    about: type[Model],
    intro: str,
    topic: Topic | None = None,
) -> HttpResponse:
    """The file is sent with each preview and again to import, so that a preview leaves no copy.

    `topic` is where the file goes, if the form does not ask.
    """
    if "import" in request.GET:
        return progress_page(request, about)
    context: dict[str, Any] = {"intro": intro, "form": form}
    if request.method == "POST":
        is_valid, place = form.is_valid(), {"topic": topic.slug} if topic else {}
        given = form.given() | place | {"permission": vars(request)["page_permission"]}
        importer, refusal = kind(request.user, given), []
        if "preview" not in request.POST and is_valid:
            page = f"{request.path}?{urlencode(place)}".removesuffix("?")
            try:
                return _import(request, form, importer, page, title)
            except InputError as error:
                refusal = str(error).splitlines()
        context["preview"] = preview = _preview(request.POST, form, importer)
        if "preview" not in request.POST:
            preview |= {"was_refused": True, "refusal": [] if "errors" in preview else refusal}
    if "HX-Request" in request.headers:
        return render(request, "admin/pages/import_preview.html", context)
    return show(
        request, TEMPLATE, title, about, unseen_imports=unseen_imports(request.user), **context
    )


def _import(
    request: HttpRequest, form: UploadForm, importer: Importer, page: str, title: str
) -> HttpResponse:
    content, filename = form.upload()
    choices = ColumnChoices.of(request.POST, content, filename, importer.layout)
    options = choices.file_options if choices.are_guesses else choices.options()
    upload = Upload(content, filename, options)
    # Whoever may not import is told at once, and leaves no file.
    importer.topic()
    if _first_rows(upload, importer).is_partial:
        return go_to(request, request_import(importer, upload, page, title).url)
    result = store(lambda: importer.chosen_plan(upload, _choice(request.POST)))
    return finished(request, result.summary(), result.warnings, importer.next_url(result))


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
        table = _first_rows(upload, importer)
        preview |= _shown(table, importer)
        if lacking:
            return preview | {"lacking": lacking}
        if table.is_partial:
            topic = importer.topic()
            return preview | {"new_topic": None if topic.pk else topic}
        plan = importer.plan(upload._replace(update=importer.can_update))
        if importer.can_update and (updates := plan.result.updates):
            preview |= redlined(updates) | {"update": _choice(post).about(updates)}
            preview["updates_digest"] = digest(updates)
            if preview["update"] == "no":
                plan = importer.plan(upload)
    except InputError as error:
        return preview | {"errors": str(error).splitlines()}
    preview["new_topic"] = plan.topic if plan.is_new else None
    return preview | {"summary": plan.result.summary(), "warnings": plan.result.warnings}


def _choice(post: QueryDict) -> UpdateChoice:
    return UpdateChoice(post.get("update", ""), post.get("updates_digest", ""))


def _first_rows(upload: Upload, importer: Importer) -> Table:
    """All of a small file."""
    return read_table(upload.content, upload.filename, importer.layout, for_preview(upload.options))


def _shown(table: Table, importer: Importer) -> dict[str, Any]:
    # A first row may name an author whom only a later one makes known.
    can_mask = not (table.private and table.is_partial)
    rows = importer.masked(table, table.rows[:ROWS_SHOWN]) if can_mask else []
    return {
        "is_large": table.is_partial,
        "count": len(table.rows),
        "names": [label(name) for name in table.headers],
        "rows": [(row.number, [*map(row.get, table.headers)]) for row in rows],
        "warnings": table.warnings,
    }
