from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from unfold.admin import ModelAdmin

from agents.models import ModelProfile


@admin.register(ModelProfile)
class ModelProfileAdmin(ModelAdmin):
    list_display = ["__str__", "provider", "model_id", "concurrency"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        if getattr(request.user, "is_superuser", False):
            return []
        # These decide which secret is sent where. A provider brings its own default key.
        return ["base_url", "key_env", *(["provider"] if obj else [])]
