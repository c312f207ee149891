from django.db import models
from django.db.models import F, Q

from annotation.models.studies import Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Claim, Kpi
from annotation.models.unstaged import Unstaged


class Pair(models.Model):
    """Two texts to compare. Which stands on which side is up to each assignment."""

    class Type(models.TextChoices):
        ORDINARY = "ordinary"
        HIGH = "high", "High difference"
        LOW = "low", "Low difference"
        CHECK = "check", "Attention check"
        REPEAT = "repeat"
        ADAPTIVE = "adaptive"
        PRACTICE = "practice"
        # Kept, since it may be all that ties its texts to an adaptive study.
        SWAPPED_OUT = "swapped", "Swapped out before it was shown"

    # These have no judgments, so no file holds them.
    UNJUDGED = (Type.PRACTICE, Type.SWAPPED_OUT)
    # These say nothing about the texts.
    AUXILIARY = (Type.CHECK, Type.REPEAT, *UNJUDGED)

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

    objects = Unstaged["Pair"]()

    class Meta:
        constraints = [
            models.CheckConstraint(condition=~Q(first=F("second")), name="pair_of_two_texts"),
            models.CheckConstraint(
                condition=Q(gold__isnull=True) | Q(gold=F("first")) | Q(gold=F("second")),
                name="pair_holds_gold",
            ),
        ]
        indexes = [
            models.Index(fields=["study", "pair_type"], name="pairs_by_type"),
            models.Index(fields=["first", "study", "second"], name="pairs_by_first"),
            models.Index(fields=["second", "study"], name="pairs_by_second"),
        ]

    def __str__(self) -> str:
        return f"Pair {self.pk}"
