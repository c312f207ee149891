"""A study's downloads."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse

from annotation.admin.downloads import ordered_download, table_download, table_ending
from annotation.admin.pages import Page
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
from annotation.exports.rows import (
    ASSIGNMENT_COLUMNS,
    JUDGMENT_COLUMNS,
    assignment_rows,
    judgment_rows,
)
from annotation.models import TAKING_PART, Assignment, Study
from annotation.reports.archive import write_archive
from annotation.reports.kept_files.orders import Note, Order, noting_rows
from annotation.studies.invites import invite_urls
from annotation.tables.writing import WRITERS, Rows
from annotation.worker import tasks

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"
# Assignments. The worker writes the long tables of a study that has more.
MAX_WRITTEN_IN_PLACE = 300
LONG_TABLES: dict[str, tuple[Sequence[str], Callable[[Study], Rows]]] = {
    "judgments": (JUDGMENT_COLUMNS, judgment_rows),
    "assignments": (ASSIGNMENT_COLUMNS, assignment_rows),
    "feedback": (FEEDBACK_COLUMNS, feedback_rows),
    "revisions": (REVISION_COLUMNS, revision_rows),
}


def _file(
    name: str, columns: Sequence[str], rows: Callable[[Study], Rows], permission: str = VIEW
) -> Page:
    def view(request: HttpRequest, study: Study) -> HttpResponseBase:
        if name in LONG_TABLES and _is_large(study):
            ending, back = table_ending(request), reverse("admin:study", args=[study.pk])
            order = Order(_write_table, (study.pk, name, ending), study.pk)
            return ordered_download(request, f"{study.slug}-{name}{ending}", order, back)
        return table_download(request, f"{study.slug}-{name}", columns, rows(study))

    return Page(f"<int:pk>/{name}.csv", view, f"study_{name}", permission)


def _is_large(study: Study) -> bool:
    """With no worker, a CSV file is streamed at any size."""
    assignments = Assignment.objects.filter(participant__study=study)
    return tasks.can_hand_over() and assignments[MAX_WRITTEN_IN_PLACE:].exists()


def _write_table(file: BinaryIO, note: Note, pk: int, name: str, ending: str) -> None:
    columns, rows = LONG_TABLES[name]
    WRITERS[ending](columns, noting_rows(rows(Study.objects.get(pk=pk)), note), file)


def _write_archive(file: BinaryIO, note: Note, pk: int) -> None:
    write_archive(Study.objects.get(pk=pk), file, note)


def _link_rows(study: Study) -> Rows:
    people = [] if study.is_pool else list(study.participants.filter(TAKING_PART))
    for person, link in zip(people, invite_urls(people), strict=True):
        yield {"annotator": person.pseudonym, "link": link}


def annotators_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    # A Prolific id leads to a person, and with the study's link to their place.
    with_ids = study.enrolment == Study.Enrolment.PROLIFIC and request.user.has_perm(CHANGE)
    columns = annotator_columns(study, with_ids)
    return table_download(
        request, f"{study.slug}-annotators", columns, annotator_rows(study, columns)
    )


def archive_file(request: HttpRequest, study: Study) -> HttpResponseBase:
    name, back = f"{study.slug}-replication.zip", reverse("admin:study", args=[study.pk])
    return ordered_download(request, name, Order(_write_archive, (study.pk,), study.pk), back)


PAGES = [
    _file(
        "codebook",
        codebook.COLUMNS,
        lambda study: codebook.codebook_rows(codebook.study_files(study), study.ties),
    ),
    Page("<int:pk>/replication.zip", archive_file, "study_archive", VIEW),
    *(_file(name, *table) for name, table in LONG_TABLES.items()),
    _file("consent", CONSENT_COLUMNS, consent_rows),
    _file("links", ["annotator", "link"], _link_rows, CHANGE),
    Page("<int:pk>/annotators.csv", annotators_file, "study_annotators", VIEW),
]
