"""The right to work on a row, held by one process at a time."""

import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db import DatabaseError, connection, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from annotation.models.tasks import Leased

LEASE_SECONDS = 20
HEARTBEAT_SECONDS = 4
# Work that has waited this long has lost its message, or has no worker.
OVERDUE = timedelta(seconds=20)

Row = TypeVar("Row", bound=Leased)

logger = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The work was paused, cancelled or taken over, so this holder may write no more."""


class BaseLease(ABC):
    @abstractmethod
    def _held(self) -> QuerySet[Any]:
        """The row, for as long as it has this lease's token."""

    def check(self) -> None:
        if not self._held().exists():
            raise LeaseLost

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction that commits only while the lease is held. The UPDATE locks the row."""
        with transaction.atomic():
            if not self._renew():
                raise LeaseLost
            yield

    def release(self, **changes: Any) -> bool:
        """False if it was lost already, in which case nothing changes."""
        return bool(self._held().update(**revoked(), **changes))

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        """Renew in the background, since a single model call or fit can outlast the lease."""
        if connection.in_atomic_block:
            # The transaction has the row locked, against a heartbeat as much as against a rival.
            yield
            return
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
                logger.warning("Could not renew %s: %s", self, error)
            finally:
                connection.close()

    def _renew(self) -> bool:
        return bool(self._held().update(lease_expires_at=_expiry()))


@transaction.atomic
def take(row: QuerySet[Row], **changes: Any) -> int | None:
    """The new lease's token. None where the row is gone or has a live holder."""
    claimed = {"lease_token": F("lease_token") + 1, "lease_expires_at": _expiry()}
    if not unattended(row).update(**claimed, **changes):
        return None
    return row.values_list("lease_token", flat=True).get()


def on_own_connection(write: Callable[[], object]) -> None:
    """SQLite lets no connection write while it is still reading rows, once others have written."""

    def write_and_close() -> None:
        try:
            write()
        finally:
            connection.close()

    if connection.in_atomic_block:
        write()
        return
    with ThreadPoolExecutor(1) as thread:
        thread.submit(write_and_close).result()


def revoked() -> dict[str, Any]:
    """The changes to a row that shut out its holder."""
    return {
        "lease_token": F("lease_token") + 1,
        "lease_expires_at": None,
        "waiting_since": timezone.now(),
    }


def is_held(row: Leased) -> bool:
    return row.lease_expires_at is not None and row.lease_expires_at > timezone.now()


def unattended(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.filter(Q(lease_expires_at=None) | Q(lease_expires_at__lt=timezone.now()))


def lost(rows: QuerySet[Row], overdue: timedelta) -> QuerySet[Row]:
    """Those whose holder has died, or whose message has not arrived."""
    late = Q(waiting_since__lte=timezone.now() - overdue)
    return unattended(rows).filter(Q(lease_expires_at__isnull=False) | late)


def _expiry() -> datetime:
    return timezone.now() + timedelta(seconds=LEASE_SECONDS)
