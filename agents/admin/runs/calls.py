from typing import Any

from django.contrib import admin
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from agents.admin.sensitive import SensitiveMixin
from agents.models import Call
from agents.models.runs import TOKEN_COUNTS
from agents.runs.cost.money import dollars
from annotation.access.admin import TopicScoped


class IdsFirst(Paginator):
    """Sorting whole rows would read every prompt in the journal, to show a hundred."""

    def _get_page(self, rows: Any, *args: Any) -> Page:
        calls: Any = self.object_list
        return Page(calls.filter(pk__in=list(rows.values_list("pk", flat=True))), *args)


@admin.register(Call)
class CallAdmin(SensitiveMixin, TopicScoped, ModelAdmin):
    """The journal is a record of what was paid for, so it is only read."""

    list_display = ["key", "run", "reported_model", "problem", "output_tokens", "cost_shown"]
    list_filter = ["role", "finish", ("problem", admin.EmptyFieldListFilter)]
    list_select_related = ()
    paginator = IdsFirst
    linked_lookups = ("run__id__exact", "key__startswith")
    search_fields = ["key"]
    fieldsets = [
        (None, {"fields": [("run", "key"), ("reported_model", "finish"), "problem"]}),
        ("Request and reply", {"fields": ["system", "user", "reply"]}),
        (
            "Usage",
            {"fields": [TOKEN_COUNTS[:2], TOKEN_COUNTS[2:], ("cost_shown", "took"), "created_at"]},
        ),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Call]:
        # A join would parse a run's whole snapshot again for each of its calls.
        return super().get_queryset(request).prefetch_related("run__parent")

    @admin.display(description="Cost", ordering="cost")
    def cost_shown(self, call: Call) -> str:
        return dollars(call.cost)

    @admin.display(description="Took")
    def took(self, call: Call) -> str:
        return f"{call.seconds:.1f} seconds"

    def has_add_permission(self, request: HttpRequest, *args: Any) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
