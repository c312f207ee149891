"""For a load balancer or a monitor. It tells a visitor nothing about the lab."""

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from cnstudy.serving.diagnosis import live_workers


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Annotators need only the database, so a missing worker is reported and is no failure."""
    try:
        worker = live_workers() > 0
    except Error:
        return JsonResponse({"status": "error", "database": False}, status=503)
    return JsonResponse({"status": "ok", "database": True, "worker": worker})
