"""The list of texts."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from annotation.access.admin import TopicScoped
from annotation.admin.forms import TopicScopedForm
from annotation.admin.importing.uploads import upload_texts
from annotation.admin.pages import AdminWithPages, Page, attempt
from annotation.admin.review_queue import review_queue
from annotation.admin.studies.review import warn_of_held_back
from annotation.admin.topics import SHORT_TEXT
from annotation.marks import failing
from annotation.models import CounterNarrative
from annotation.studies.review import review_texts

Status = CounterNarrative.Status


class TextForm(TopicScopedForm):
    def clean(self) -> None:
        super().clean()
        if claim := self.cleaned_data.get("claim"):
            self.require_same_topic(claim.topic_id, "technique", "style")
        if self.cleaned_data.get("text") == "" and (self.instance.text or not self.instance.pk):
            self.add_error("text", "A text needs its wording.")


@admin.register(CounterNarrative)
class TextAdmin(TopicScoped, AdminWithPages):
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

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """A new text is approved as it is saved, so it has no status to show."""
        return [name for name in super().get_fields(request, obj) if obj or name != "status"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.status = Status.APPROVED
        # Whoever approved the old wording has not seen this one.
        if not change or "text" in form.changed_data:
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
        # This list shows no marks, so only the review pages can overrule one.
        failed = failing(texts.exclude(status=Status.APPROVED))
        sound = texts.exclude(pk__in=failed)
        attempt(request, lambda: review_texts(sound, Status.APPROVED, request.user.pk), "Approved.")
        warn_of_held_back(request, len(failed))

    @admin.action(description="Reject", permissions=["change"])
    def reject(self, request: HttpRequest, texts: QuerySet[CounterNarrative]) -> None:
        attempt(request, lambda: review_texts(texts, Status.REJECTED, request.user.pk), "Rejected.")
