"""For a load balancer or a monitor. It tells a visitor nothing about the lab."""

import logging

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotation.outages.causes import outage_of
from annotation.outages.probes import try_database, try_folder
from cnstudy.serving.diagnosis import live_workers

logger = logging.getLogger(__name__)


@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """Annotators need no worker, so a missing one is reported and is no failure."""
    found = {"database": False}
    try:
        try_database()
        found = {"database": True, "worker": live_workers() > 0}
        try_folder(settings.DATA_DIR)
    except (Error, OSError) as error:
        logger.exception("The health check failed")
        cause = outage.name.lower() if (outage := outage_of(error)) else "unknown"
        return JsonResponse({"status": "error", **found, "cause": cause}, status=503)
    return JsonResponse({"status": "ok", **found})
