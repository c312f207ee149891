"""What replies are checked against, and what the checks found."""

from django.core.validators import MaxLengthValidator
from django.db import models

from agents.models.runs import Run
from annotation.models import Claim, CounterNarrative

PASSAGE_LENGTH, TITLE_LENGTH = 2_000, 300


class Source(models.Model):
    """A passage that a researcher trusts on the subject of a claim."""

    claim = models.ForeignKey(Claim, models.CASCADE, related_name="sources")
    title = models.CharField(
        max_length=TITLE_LENGTH, help_text="Where it is from, such as a citation or an address."
    )
    passage = models.TextField(
        validators=[MaxLengthValidator(PASSAGE_LENGTH)],
        help_text=f"Up to {PASSAGE_LENGTH:,} characters. It is sent to the models that you run.",
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.title


class TextCheck(models.Model):
    """One run's findings on a text. They hold only for the wording that was checked."""

    text = models.ForeignKey(CounterNarrative, models.CASCADE, related_name="checks")
    run = models.ForeignKey(Run, models.CASCADE, related_name="text_checks")
    wording = models.TextField()
    findings = models.JSONField()
    # Of the claim's passages as they were.
    sources_digest = models.CharField(max_length=64)
    # The checker was the rehearsal model, so no fact was checked.
    rehearsal = models.BooleanField()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "text"], name="check_once_a_run")]

    def __str__(self) -> str:
        return f"Check {self.pk}"
