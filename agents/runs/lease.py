"""The right to work on a run, held by one process at a time."""

from dataclasses import dataclass

from django.db.models import QuerySet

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
    "unattended_runs",
]


@dataclass(frozen=True)
class Lease(BaseLease):
    run_id: int
    token: int

    def _held(self) -> QuerySet[Run]:
        return Run.objects.filter(pk=self.run_id, lease_token=self.token)


def unattended_runs() -> QuerySet[Run]:
    return unattended(Run.objects.filter(status__in=Run.ACTIVE))


def claim(run_id: int) -> Lease | None:
    """None where the run is at rest or has a live holder, as after a repeated message."""
    token = take(Run.objects.filter(pk=run_id, status__in=Run.ACTIVE), status=Run.Status.RUNNING)
    return Lease(run_id, token) if token else None
