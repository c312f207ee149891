"""What the admin's first page shows."""

from typing import Any

from django.http import HttpRequest

from agents.models import Run
from annotation.access.scope import permitted
from annotation.models import Study

LATEST = 6


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    studies = Study.objects.select_related("topic")
    runs = Run.objects.select_related("topic", "parent")
    return context | {
        "title": "Home",
        "studies": permitted(studies, request.user, "annotation.view_study")[:LATEST],
        "runs": permitted(runs, request.user, "agents.view_run")[:LATEST],
    }
