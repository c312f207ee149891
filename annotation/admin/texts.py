"""The list of texts."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.html import format_html

from annotation.access.admin import TopicScoped
from annotation.admin.holds.forms import AsksFirst
from annotation.admin.holds.naming import link_to
from annotation.admin.importing.uploads import upload_texts
from annotation.admin.material.filters import UNWORDED, ConditionFilter, LabelFilter, StatusFilter
from annotation.admin.material.forms import TextForm
from annotation.admin.pages import AdminWithPages, Page
from annotation.admin.review_queue import review_queue
from annotation.admin.studies.review import review_or_explain, warn_of_held_back
from annotation.admin.topics import SHORT_TEXT, NamesTopics
from annotation.marks import failing
from annotation.models import CounterNarrative
from annotation.models.texts import TextQuerySet

Status = CounterNarrative.Status


@admin.register(CounterNarrative)
class TextAdmin(NamesTopics, TopicScoped, AsksFirst, AdminWithPages):
    form = TextForm
    fields = ["claim", "text", "key", "technique", "style", "condition", "origin"]
    list_display = [
        "wording",
        "key",
        "claim_key",
        "technique",
        "style",
        "condition",
        "review",
        "origin",
    ]
    list_filter = [
        "claim__topic",
        StatusFilter,
        ("technique", LabelFilter),
        ("style", LabelFilter),
        ConditionFilter,
        "origin",
    ]
    linked_lookups = (StatusFilter.parameter_name, ConditionFilter.parameter_name)
    list_select_related = ["claim__topic", "technique", "style"]
    list_before_template = "admin/pages/text_list_buttons.html"
    search_fields = ["text", "=key"]
    formfield_overrides = SHORT_TEXT
    actions = ["approve", "reject"]
    instead_of_deleting = "To keep a text out of later studies, reject or withdraw it."
    pages = [
        Page("import/", upload_texts, "import_texts", "annotation.add_counternarrative"),
        Page("review/", review_queue, "review_queue", "annotation.change_counternarrative"),
    ]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        # A validation study tests what a prompt wrote, so its texts are judged as they came.
        generated = ["text", "condition"] if obj and obj.drafted_for_id else []
        return ["origin", "review", "written_for", *generated]

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        """A new text is approved as it is saved, so it has no status to show."""
        facts = ["review", *["written_for"] * bool(obj.drafted_for_id)] if obj else []
        return [*super().get_fields(request, obj), *facts]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        obj.note_author(request.user.pk)
        super().save_model(request, obj, form, change)

    @admin.display(description="Status", ordering="status")
    def review(self, text: CounterNarrative) -> str:
        return text.get_status_display() if text.text else UNWORDED

    @admin.display(description="Written for")
    def written_for(self, text: Any) -> str:
        reason = "It tests what a model wrote, so the wording and condition stay as they came."
        return format_html('<span class="cn">{}. {}</span>', link_to(text.drafted_for), reason)

    @admin.display(description="Wording")
    def wording(self, text: CounterNarrative) -> str:
        return text.text or "(no wording)"

    @admin.display(description="Claim", ordering="claim")
    def claim_key(self, text: CounterNarrative) -> str:
        return f"{text.claim.topic}: {text.claim.key}"

    @admin.action(description="Approve", permissions=["change"])
    def approve(self, request: HttpRequest, texts: TextQuerySet) -> None:
        # This list shows no marks, so only the review pages can overrule one.
        failed = failing(texts.exclude(status=Status.APPROVED))
        sound = texts.exclude(pk__in=failed)
        review_or_explain(request, sound, Status.APPROVED)
        warn_of_held_back(request, len(failed))

    @admin.action(description="Reject", permissions=["change"])
    def reject(self, request: HttpRequest, texts: TextQuerySet) -> None:
        review_or_explain(request, texts, Status.REJECTED)
