"""A study's downloads."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse

from annotation.admin.downloads import ordered_download, table_download, table_ending
from annotation.admin.pages import Page, show_error
from annotation.errors import InputError
from annotation.exports import codebook
from annotation.exports.annotators import (
    CONSENT_COLUMNS,
    FEEDBACK_COLUMNS,
    REVISION_COLUMNS,
    annotator_columns,
    annotator_rows,
    consent_rows,
    feedback_rows,
    revision_rows,
)
from annotation.exports.answers import answer_columns, answer_rows, require_table
from annotation.exports.rows import ASSIGNMENT_COLUMNS, assignment_rows
from annotation.models import TAKING_PART, Assignment, Rating, Response, Study
from annotation.reports.archive import write_archive
from annotation.reports.kept_files.orders import Note, Order, noting_rows
from annotation.studies.invites import invite_urls
from annotation.tables.writing import WRITERS, Rows
from annotation.worker import tasks

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"
# Assignments, responses or ratings. The worker writes the long tables of a study that has more.
MAX_WRITTEN_IN_PLACE = 300
ANSWER_TABLES = ("judgments", "responses", "ratings")
LONG_TABLES: dict[str, tuple[Sequence[str], Callable[[Study], Rows]]] = {
    "assignments": (ASSIGNMENT_COLUMNS, assignment_rows),
    "feedback": (FEEDBACK_COLUMNS, feedback_rows),
    "revisions": (REVISION_COLUMNS, revision_rows),
}


def _file(
    name: str, columns: Sequence[str], rows: Callable[[Study], Rows], permission: str = VIEW
) -> Page:
    def view(request: HttpRequest, study: Study) -> HttpResponseBase:
        return table_download(request, f"{study.slug}-{name}", columns, rows(study))

    return Page(f"<int:pk>/{name}.csv", view, f"study_{name}", permission)


def _long_file(name: str) -> Page:
    def view(request: HttpRequest, study: Study) -> HttpResponseBase:
        try:
            require_table(study, name)
        except InputError as error:
            return show_error(request, 404, "There is no such file", str(error))
        background = name in ANSWER_TABLES and request.GET.get("background") == "true"
        stem = f"{study.slug}-{name}{'-with-background' * background}"
        if _is_large(study):
            ending, back = table_ending(request), reverse("admin:study", args=[study.pk])
            order = Order(_write_table, (study.pk, name, ending, background), study.pk)
            return ordered_download(request, stem + ending, order, back)
        return table_download(request, stem, *_long_table(study, name, background))

    return Page(f"<int:pk>/{name}.csv", view, f"study_{name}", VIEW)


def _long_table(study: Study, name: str, background: bool) -> tuple[Sequence[str], Rows]:
    if name in LONG_TABLES:
        columns, rows = LONG_TABLES[name]
        return columns, rows(study)
    columns = answer_columns(study, background)
    return columns, answer_rows(study, columns)


def _is_large(study: Study) -> bool:
    """With no worker, a CSV file is streamed at any size."""
    model = Response if study.is_experiment else Rating if study.is_rating_study else Assignment
    rows = model.objects.filter(participant__study=study)
    return tasks.can_hand_over() and rows[MAX_WRITTEN_IN_PLACE:].exists()


def _write_table(
    file: BinaryIO, note: Note, pk: int, name: str, ending: str, background: bool = False
) -> None:
    columns, rows = _long_table(Study.objects.get(pk=pk), name, background)
    WRITERS[ending](columns, noting_rows(rows, note), file)


def _write_archive(file: BinaryIO, note: Note, pk: int) -> None:
    write_archive(Study.objects.get(pk=pk), file, note)


def _link_rows(study: Study) -> Rows:
    people = [] if study.is_pool else list(study.participants.filter(TAKING_PART))
    for person, link in zip(people, invite_urls(people), strict=True):
        yield {"annotator": person.pseudonym, "link": link}


def annotators_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    # A Prolific id leads to a person, and with the study's link to their place.
    with_ids = study.enrolment == Study.Enrolment.PROLIFIC and request.user.has_perm(CHANGE)
    background = {"true": True, "false": False}.get(request.GET.get("background", ""))
    columns = annotator_columns(study, with_ids, background)
    return table_download(
        request, f"{study.slug}-annotators", columns, annotator_rows(study, columns)
    )


def archive_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    name, back = f"{study.slug}-replication.zip", reverse("admin:study", args=[study.pk])
    return ordered_download(request, name, Order(_write_archive, (study.pk,), study.pk), back)


PAGES = [
    _file("codebook", codebook.COLUMNS, codebook.codebook_rows),
    Page("<int:pk>/replication.zip", archive_file, "study_archive", VIEW),
    *map(_long_file, [*ANSWER_TABLES, *LONG_TABLES]),
    _file("consent", CONSENT_COLUMNS, consent_rows),
    _file("links", ["annotator", "link"], _link_rows, CHANGE),
    Page("<int:pk>/annotators.csv", annotators_file, "study_annotators", VIEW),
]
