"""What workers tell each other through the database."""

from django.db import models

from agents.models.profiles import ModelProfile
from agents.models.runs import Run


class Flight(models.Model):
    """A request that has no saved reply: it is under way, it met a fault, or its worker died.

    While under way it holds one of its profile's slots, and a share of its run's budget.
    """

    run = models.ForeignKey(Run, models.CASCADE, related_name="flights")
    profile = models.ForeignKey(ModelProfile, models.PROTECT, related_name="+")
    key = models.CharField("step", max_length=300)
    # The most that it can cost. Null where prices are unknown.
    reserved = models.FloatField(null=True, blank=True)
    # Its worker keeps moving this on. Null once the request has ended in a fault.
    expires_at = models.DateTimeField(null=True, blank=True, db_index=True)
    fault = models.CharField(max_length=40, blank=True)
    # False where the provider turned it away. After a time-out or a crash, nobody can know.
    maybe_charged = models.BooleanField(default=True)
    started_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Flight {self.pk}"


class Worker(models.Model):
    """A worker process, which says every few seconds that it is still there."""

    name = models.CharField(max_length=300, unique=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
