"""What the admin's first page shows."""

from typing import Any

from django.http import HttpRequest

from agents.models import Run
from annotation.models import Study

LATEST = 6


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return context | {
        "title": "Home",
        "studies": Study.objects.select_related("topic")[:LATEST],
        "runs": Run.objects.select_related("topic", "parent")[:LATEST],
    }
