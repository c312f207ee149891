"""Work for a worker."""

from django.conf import settings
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
    IMPORT = "import"
    ALLOCATE, WITHDRAW = "allocate", "withdraw"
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


class LargeImport(models.Model):
    """An uploaded file that a worker imports, and then how that ended. Only its user sees it."""

    class State(models.TextChoices):
        WAITING = "waiting", "is being imported"
        ASKING = "asking", "waits for your choice"
        DONE = "done", "is imported"
        FAILED = "failed", "could not be imported"
        CANCELLED = "cancelled", "was not imported"

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # The address and title of the page that it was sent from.
    page = models.TextField()
    title = models.TextField()
    # The importer, and all that was chosen for it.
    asked = models.JSONField()
    # Of that and the file's content.
    digest = models.CharField(max_length=64)
    # Its name among the uploads. Empty once the import has ended, and the file is deleted.
    file = models.CharField(max_length=32, blank=True)
    state = models.CharField(max_length=20, choices=State, default=State.WAITING)
    outcome = models.JSONField(default=dict)
    seen = models.BooleanField(default=False)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["user", "digest"], condition=~models.Q(file=""), name="one_large_import"
            )
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def url(self) -> str:
        return f"{self.page}{'&' if '?' in self.page else '?'}import={self.pk}"
