"""A study's page: where it stands, its invite links, its report and its files."""

from collections import Counter
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotation import exports, studies
from annotation.admin import study_report
from annotation.admin.pages import (
    Page,
    WorkflowAdmin,
    attempt,
    csv_download,
    form_page,
    posted,
    show,
)
from annotation.admin.study_design import edit_study, new_study, upload_judgments
from annotation.admin.study_review import review
from annotation.invites import invite_url, site_address
from annotation.models import Judgment, Study

VIEW, ADD, CHANGE = (f"annotation.{verb}_study" for verb in ("view", "add", "change"))


def overview(request: HttpRequest, study: Study) -> HttpResponse:
    participants = study.participants.annotate(
        total=Count("assignments"), done=Count("assignments", filter=Q(assignments__done=True))
    ).order_by("pk")
    # A link is an annotator's only credential, so those who may only look do not get it.
    with_links = study.kind != Study.Kind.IMPORTED and request.user.has_perm(CHANGE)
    context: dict[str, Any] = {
        "study": study,
        "seats": [(person, with_links and invite_url(person)) for person in participants],
        "with_links": with_links,
        "links_are_local": urlsplit(site_address()).hostname in ("127.0.0.1", "localhost", "::1"),
        "judgments": Judgment.objects.filter(assignment__participant__study=study).count(),
        "drafted": dict(Counter(study.drafted_texts.values_list("status", flat=True))),
        "deletable": studies.is_deletable(study),
    }
    return show(request, "admin/pages/study.html", study.name, study, **context)


@require_POST
def open_study(request: HttpRequest, study: Study) -> HttpResponse:
    attempt(request, lambda: studies.open_study(study), "The study is open.")
    return redirect("admin:study", study.pk)


@require_POST
def close_study(request: HttpRequest, study: Study) -> HttpResponse:
    attempt(request, lambda: studies.close_study(study), "The study is closed.")
    return redirect("admin:study", study.pk)


def delete_study(request: HttpRequest, study: Study) -> HttpResponse:
    def delete() -> HttpResponse:
        studies.delete_study(study)
        messages.success(request, f"Deleted {study}.")
        return redirect("admin:annotation_study_changelist")

    intro = (
        "This deletes its pairs, its invite links, any imported judgments and any texts that were "
        "written for it. It cannot be undone."
    )
    if study.kind == Study.Kind.IMPORTED:
        intro += (
            f" Claims and texts that its file added stay in the topic {study.topic}. If the file "
            "was wrong, delete them too, or new studies may show them."
        )
    form = forms.Form(*posted(request))
    return form_page(request, form, delete, f"Delete {study}?", study, intro=intro, button="Delete")


def judgments_file(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    rows = exports.judgment_rows(study)
    return csv_download(f"{study.slug}-judgments", exports.JUDGMENT_COLUMNS, rows)


def assignments_file(request: HttpRequest, study: Study) -> StreamingHttpResponse:
    rows = exports.assignment_rows(study)
    return csv_download(f"{study.slug}-assignments", exports.ASSIGNMENT_COLUMNS, rows)


@admin.register(Study)
class StudyAdmin(WorkflowAdmin):
    list_display = ["title", "topic", "kind", "status", "annotator_count", "created_at"]
    list_filter = ["status", "topic"]
    list_select_related = ["topic"]
    list_before_template = "admin/pages/study_list_buttons.html"
    search_fields = ["name", "slug"]
    pages = [
        Page("add/", new_study, "study_new", ADD),
        Page("import/", upload_judgments, "import_judgments", ADD),
        Page("<int:pk>/", overview, "study", VIEW),
        Page("<int:pk>/design/", edit_study, "study_design", CHANGE),
        Page("<int:pk>/review/", review, "study_review", "annotation.change_counternarrative"),
        Page("<int:pk>/open/", open_study, "study_open", CHANGE),
        Page("<int:pk>/close/", close_study, "study_close", CHANGE),
        Page("<int:pk>/delete/", delete_study, "study_delete", "annotation.delete_study"),
        *study_report.PAGES,
        Page("<int:pk>/judgments.csv", judgments_file, "study_judgments", VIEW),
        Page("<int:pk>/assignments.csv", assignments_file, "study_assignments", VIEW),
    ]

    @admin.display(description="Study", ordering="name")
    def title(self, study: Study) -> str:
        return str(study)
