"""The right to work on a run, held by one process at a time."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from agents.models import Run

LEASE_SECONDS = 20
HEARTBEAT_SECONDS = 4

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The run was paused, cancelled or taken over, so this holder may write no more."""


@dataclass(frozen=True)
class Lease:
    run_id: int
    token: int

    def check(self) -> None:
        if not self._held().exists():
            raise LeaseLost

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction that commits only while the lease is held. The UPDATE locks the run."""
        with transaction.atomic():
            if not self._renew():
                raise LeaseLost
            yield

    def release(self, **changes: Any) -> bool:
        """False if it was lost already, in which case nothing changes."""
        return bool(self._held().update(**revoked(), **changes))

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renew in the background, since a single model call can outlast the lease."""
        finished = threading.Event()
        heart = threading.Thread(target=self._beat, args=[finished], daemon=True)
        heart.start()
        try:
            yield
        finally:
            finished.set()
            heart.join()

    def _beat(self, finished: threading.Event) -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            try:
                self._renew()
            except DatabaseError as error:
                logger.warning("Could not renew the lease of run %s: %s", self.run_id, error)
            finally:
                connection.close()

    def _renew(self) -> bool:
        return bool(self._held().update(lease_expires_at=_expiry()))

    def _held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run_id, lease_token=self.token)


def revoked() -> dict[str, Any]:
    """The changes to a run that shut out its holder."""
    return {
        "lease_token": F("lease_token") + 1,
        "lease_expires_at": None,
        "waiting_since": timezone.now(),
    }


def unattended_runs() -> QuerySet[Run]:
    free = Q(lease_expires_at=None) | Q(lease_expires_at__lt=timezone.now())
    return Run.objects.filter(free, status__in=Run.ACTIVE)


@transaction.atomic
def claim(run_id: int) -> Lease | None:
    """None where the run is at rest or has a live holder, as after a repeated message."""
    taken = unattended_runs().filter(pk=run_id)
    if not taken.update(
        status=Run.Status.RUNNING, lease_token=F("lease_token") + 1, lease_expires_at=_expiry()
    ):
        return None
    return Lease(run_id, Run.objects.values_list("lease_token", flat=True).get(pk=run_id))


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)
