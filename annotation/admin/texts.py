"""The list of texts, and their import."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from annotation.admin.forms import TopicScopedForm, UploadForm
from annotation.admin.pages import AdminWithPages, Page, attempt, form_page, posted, warn
from annotation.admin.review_queue import review_queue
from annotation.admin.topics import SHORT_TEXT
from annotation.errors import InputError
from annotation.imports.texts import import_texts
from annotation.models import CounterNarrative, Topic
from annotation.review import review_texts

Status = CounterNarrative.Status


class TextUploadForm(UploadForm):
    topic = forms.SlugField(
        label="Topic's short name",
        max_length=100,
        help_text="Such as vaccine-myths. A new name makes a new topic with the default KPIs.",
    )


def upload_texts(request: HttpRequest) -> HttpResponse:
    form = TextUploadForm(*posted(request), initial={"topic": request.GET.get("topic")})

    def save() -> HttpResponse:
        slug = form.cleaned_data["topic"]
        is_new = not Topic.objects.filter(slug=slug).exists()
        if is_new and not request.user.has_perm("annotation.add_topic"):
            raise InputError(f"There is no topic {slug}, and you may not add one.")
        result = import_texts(*form.upload(), slug, request.user)
        warn(request, result.warnings)
        messages.success(
            request,
            f"Texts added: {result.added}. Already there: {result.unchanged}. "
            f"Claims added: {result.claims_added}. Next, create a study.",
        )
        return redirect("admin:annotation_topic_change", result.topic.pk)

    intro = (
        "One row a text, with the columns claim (its wording or id) and text. Optional columns: "
        "id, technique, style and condition. Imported texts count as approved."
    )
    return form_page(
        request, form, save, "Import texts", CounterNarrative, intro=intro, button="Import"
    )


class TextForm(TopicScopedForm):
    def clean(self) -> None:
        super().clean()
        if claim := self.cleaned_data.get("claim"):
            self.require_same_topic(claim.topic_id, "technique", "style")
        if self.cleaned_data.get("text") == "" and (self.instance.text or not self.instance.pk):
            self.add_error("text", "A text needs its wording.")


@admin.register(CounterNarrative)
class TextAdmin(AdminWithPages):
    form = TextForm
    fields = ["claim", "key", "text", "technique", "style", "condition", "origin", "status"]
    list_display = ["wording", "key", "claim_key", "status", "origin"]
    list_filter = ["claim__topic", "status", "origin"]
    list_select_related = ["claim__topic"]
    list_before_template = "admin/pages/text_list_buttons.html"
    search_fields = ["text", "=key"]
    formfield_overrides = SHORT_TEXT
    actions = ["approve", "reject"]
    pages = [
        Page("import/", upload_texts, "import_texts", "annotation.add_counternarrative"),
        Page("review/", review_queue, "review_queue", "annotation.change_counternarrative"),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # A validation study tests what a prompt wrote, so its texts are judged as they came.
        generated = ["text", "condition"] if obj and obj.drafted_for_id else []
        return ["origin", "status", *generated]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.status = Status.APPROVED
            obj.reviewed_by_id, obj.reviewed_at = request.user.pk, timezone.now()
        super().save_model(request, obj, form, change)

    @admin.display(description="Wording")
    def wording(self, text: CounterNarrative) -> str:
        return text.text or "(known by its id alone)"

    @admin.display(description="Claim", ordering="claim")
    def claim_key(self, text: CounterNarrative) -> str:
        return f"{text.claim.topic}: {text.claim.key}"

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, texts: QuerySet[CounterNarrative]) -> None:
        attempt(request, lambda: review_texts(texts, Status.APPROVED, request.user.pk), "Approved.")

    @admin.action(description="Reject", permissions=["change"])
    def reject(self, request: HttpRequest, texts: QuerySet[CounterNarrative]) -> None:
        attempt(request, lambda: review_texts(texts, Status.REJECTED, request.user.pk), "Rejected.")
