"""The right to work on a run, held by one process at a time."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from agents.models import Run
from annotation.worker.lease import (
    HEARTBEAT_SECONDS,
    LEASE_SECONDS,
    BaseLease,
    LeaseLost,
    revoked,
    take,
    unattended,
)

__all__ = [
    "HEARTBEAT_SECONDS",
    "LEASE_SECONDS",
    "Lease",
    "LeaseLost",
    "claim",
    "revoked",
    "seize",
    "unattended_runs",
]


@dataclass(frozen=True)
class Lease(BaseLease):
    run_id: int
    token: int

    def _held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run_id, lease_token=self.token)


def unattended_runs() -> QuerySet[Run]:
    """Those with work left. A cancelled run has some for as long as its lease is not released."""
    keeping = Q(status=Run.Status.CANCELLED, lease_expires_at__isnull=False)
    return unattended(Run.objects.filter(Q(status__in=Run.ACTIVE) | keeping))


def claim(run_id: int) -> Lease | None:
    """None where the run is at rest or has a live holder, as after a repeated message."""
    token = take(Run.objects.filter(pk=run_id, status__in=Run.ACTIVE), status=Run.Status.RUNNING)
    return Lease(run_id, token) if token else None


@transaction.atomic
def seize(run: Run) -> Lease:
    """A lease that shuts out any holder, and leaves the run's status as it is."""
    row = Run.objects.filter(pk=run.pk)
    row.update(**revoked())
    return Lease(run.pk, take(row) or 0)
