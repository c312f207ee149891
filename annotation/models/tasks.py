"""Work for a worker."""

from django.db import models
from django.utils import timezone


class Leased(models.Model):
    """A row that one process at a time works on. `annotation.worker.lease` has the rules."""

    # A fencing token: it rises at every takeover, and writes under an older one are refused.
    lease_token = models.PositiveBigIntegerField(default=0)
    lease_expires_at = models.DateTimeField(null=True, blank=True)
    waiting_since = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Task(Leased):
    """Work that is no run. Its row goes when it is done, and stays if it failed."""

    REPORT, REFIT = "report", "refit"
    DISCARD = "discard"
    ALLOCATE = "allocate"
    FILE = "file"

    kind = models.CharField(max_length=20)
    subject = models.PositiveBigIntegerField(help_text="The id of what it works on.")
    # Claims in a row that ended with no word from their holder.
    attempts = models.PositiveSmallIntegerField(default=0)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(default=1)
    step = models.CharField(max_length=100, blank=True)
    error = models.TextField(blank=True)
    # Why its last attempt came to nothing, where the next may succeed: a full disk, say.
    delay = models.TextField(blank=True)
    # What its work needs besides the subject.
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_task")]

    def __str__(self) -> str:
        return f"The {self.kind} of {self.subject}"
