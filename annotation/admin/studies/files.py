"""A study's downloads."""

from collections.abc import Callable, Sequence

from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import reverse

from annotation.admin.downloads import file_download, table_download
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
from annotation.models import TAKING_PART, Study
from annotation.reports.archive import write_archive
from annotation.studies.invites import invite_urls
from annotation.tables.writing import Rows

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"


def _file(
    name: str, columns: Sequence[str], rows: Callable[[Study], Rows], permission: str = VIEW
) -> Page:
    def view(request: HttpRequest, study: Study) -> HttpResponseBase:
        return table_download(request, f"{study.slug}-{name}", columns, rows(study))

    return Page(f"<int:pk>/{name}.csv", view, f"study_{name}", permission)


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
    return file_download(request, name, lambda file: write_archive(study, file), back)


PAGES = [
    _file(
        "codebook",
        codebook.COLUMNS,
        lambda study: codebook.codebook_rows(codebook.study_files(study), study.ties),
    ),
    Page("<int:pk>/replication.zip", archive_file, "study_archive", VIEW),
    _file("judgments", JUDGMENT_COLUMNS, judgment_rows),
    _file("assignments", ASSIGNMENT_COLUMNS, assignment_rows),
    _file("feedback", FEEDBACK_COLUMNS, feedback_rows),
    _file("revisions", REVISION_COLUMNS, revision_rows),
    _file("consent", CONSENT_COLUMNS, consent_rows),
    _file("links", ["annotator", "link"], _link_rows, CHANGE),
    Page("<int:pk>/annotators.csv", annotators_file, "study_annotators", VIEW),
]
