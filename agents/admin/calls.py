from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from agents.admin.sensitive import SensitiveMixin
from agents.models import Call


@admin.register(Call)
class CallAdmin(SensitiveMixin, ModelAdmin):
    """The journal is a record of what was paid for, so it is only read."""

    list_display = ["key", "run", "reported_model", "problem", "output_tokens"]
    list_filter = ["role", ("problem", admin.EmptyFieldListFilter)]
    list_select_related = ["run__parent"]
    search_fields = ["key"]

    def has_add_permission(self, request: HttpRequest, *args: Any) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
