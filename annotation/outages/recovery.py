"""What a worker does about an outage, so that it costs nobody their work."""

import math
import time
from datetime import timedelta

from django.utils import timezone

from annotation.models import Study
from annotation.outages.causes import outage_of
from annotation.outages.probes import try_database

# Longer than it takes a lease's holder to renew it, and to save what it has kept.
SETTLING_SECONDS = 7
# A shorter outage costs no annotator their place.
LONG_OUTAGE = timedelta(minutes=1)


class Watch:
    def __init__(self) -> None:
        self._began: float | None = None
        self._last_seen = -math.inf

    def look(self) -> None:
        """In every sweep. It raises during an outage."""
        try:
            try_database()
            if self._began is not None:
                if time.monotonic() - self._began >= LONG_OUTAGE.total_seconds():
                    _keep_places()
                self._began, self._last_seen = None, time.monotonic()
        except Exception as error:
            if outage_of(error) and self._began is None:
                self._began = time.monotonic()
            raise

    def is_settled(self) -> bool:
        """Until then no work is taken up: its lease may have lapsed through the outage alone."""
        return self._began is None and time.monotonic() - self._last_seen > SETTLING_SECONDS


def _keep_places() -> None:
    """As after a pause, in which nobody could answer either."""
    pools = Study.objects.filter(status=Study.Status.OPEN).exclude(
        enrolment=Study.Enrolment.INVITED
    )
    pools.update(resumed_at=timezone.now())


watch = Watch()
