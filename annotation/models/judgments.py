"""Who was shown what, and what they chose."""

import secrets

from django.db import models
from django.db.models import F, Q

from annotation.models.studies import Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import KEY_LENGTH, Claim, Kpi


def new_token() -> str:
    return secrets.token_urlsafe(24)


class Participant(models.Model):
    """An annotator's place in one study. The token in their link is their only credential."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=KEY_LENGTH)
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)
    consented_at = models.DateTimeField(null=True, blank=True)
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    excluded = models.BooleanField(
        default=False, help_text="Their judgments are exported, and left out of reports."
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "pseudonym"], name="participant_pseudonym")
        ]

    def __str__(self) -> str:
        return self.pseudonym


class Pair(models.Model):
    """Two texts to compare. Which stands on which side is up to each assignment."""

    class Type(models.TextChoices):
        ORDINARY = "ordinary"
        HIGH = "high", "High difference"
        LOW = "low", "Low difference"
        CHECK = "check", "Attention check"
        REPEAT = "repeat"
        ADAPTIVE = "adaptive"

    study = models.ForeignKey(Study, models.CASCADE, related_name="pairs")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="pairs")
    first = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="pairs_as_first")
    second = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="pairs_as_second")
    kpi = models.ForeignKey(
        Kpi,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="The one KPI that this pair asks. Without one it asks all the study's.",
    )
    pair_type = models.CharField(max_length=20, choices=Type, default=Type.ORDINARY)
    gold = models.ForeignKey(
        CounterNarrative, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    note = models.CharField(max_length=200, blank=True)

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~Q(first=F("second")), name="pair_of_two_texts"),
            models.CheckConstraint(
                condition=Q(gold__isnull=True) | Q(gold=F("first")) | Q(gold=F("second")),
                name="pair_holds_gold",
            ),
        ]

    def __str__(self) -> str:
        return f"Pair {self.pk}"


class Assignment(models.Model):
    """A pair in one annotator's queue, with the sides as they are shown."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments")
    position = models.PositiveIntegerField()
    left = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    right = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    done = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "pair"], name="assignment_pair"),
            models.UniqueConstraint(fields=["participant", "position"], name="assignment_position"),
            models.CheckConstraint(condition=~Q(left=F("right")), name="assignment_two_sides"),
        ]
        indexes = [models.Index(fields=["participant", "done", "position"], name="next_pair")]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"


class Judgment(models.Model):
    """One person's forced choice. It stores the text chosen, never a side."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgments")
    kpi = models.ForeignKey(Kpi, models.PROTECT, related_name="+")
    chosen = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    # Imported files may give neither.
    seconds = models.FloatField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "kpi"], name="judgment_kpi")]

    def __str__(self) -> str:
        return f"Judgment {self.pk}"
