"""What a worker does about an outage, so that it costs nobody their work."""

import logging
import math
import time
from datetime import timedelta

from django.utils import timezone

from annotation.models import Study
from annotation.outages.causes import in_one_line, outage_of
from annotation.outages.probes import try_database

# Longer than it takes a lease's holder to renew it, and to save what it has kept.
SETTLING_SECONDS = 7
# A shorter outage costs no annotator their place.
LONG_OUTAGE = timedelta(minutes=1)

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self) -> None:
        self._began: float | None = None
        self._ended = -math.inf

    def look(self) -> bool:
        """In every sweep. Whether the database takes writes."""
        try:
            try_database()
            if self._began is not None:
                self._end(timedelta(seconds=time.monotonic() - self._began))
        except Exception as error:
            if not outage_of(error):
                raise
            if self._began is None:
                logger.error("The worker waits. %s", in_one_line(error))
                self._began = time.monotonic()
        return self._began is None

    def is_settled(self) -> bool:
        """Until then no work is taken up: its lease may have lapsed through the outage alone."""
        return self._began is None and time.monotonic() - self._ended > SETTLING_SECONDS

    def _end(self, lasted: timedelta) -> None:
        if lasted >= LONG_OUTAGE:
            _keep_places()
        self._began, self._ended = None, time.monotonic()
        logger.warning("The worker goes on, after %d s.", lasted.total_seconds())


def _keep_places() -> None:
    """As after a pause, in which nobody could answer either."""
    pools = Study.objects.filter(status=Study.Status.OPEN).exclude(
        enrolment=Study.Enrolment.INVITED
    )
    pools.update(resumed_at=timezone.now())


watch = Watch()
