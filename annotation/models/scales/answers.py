"""Who was given what in an experiment or a rating study, and what they answered."""

from django.db import models
from django.db.models import Q

from annotation.models.counting import ScaleAnswerManager
from annotation.models.participants import Participant
from annotation.models.scales.design import Arm, Scale
from annotation.models.studies import Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Claim
from annotation.models.unstaged import Unstaged


class Allotment(models.Model):
    """What chance gave one participant, once they had passed the background questions.

    It is made once and outlasts a withdrawal, so that attrition can be counted by arm.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="allotments")
    participant = models.OneToOneField(Participant, models.CASCADE, related_name="allotment")
    # From 0. In an experiment, their place in the random sequence. In a rating study, the number
    # of their share of the texts, which whoever replaces them gets too.
    number = models.PositiveIntegerField()
    arm = models.ForeignKey(Arm, models.RESTRICT, null=True, blank=True, related_name="allotments")
    # None if imported.
    made_at = models.DateTimeField(null=True, blank=True)

    objects = Unstaged["Allotment"]()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "number"], condition=~Q(arm=None), name="one_place_in_sequence"
            )
        ]

    def __str__(self) -> str:
        return f"Allotment {self.pk}"


class Item(models.Model):
    """A page in a participant's queue. It is to scales what an Assignment is to pairs."""

    class Kind(models.TextChoices):
        BEFORE = "before", "The claim is rated first"
        READING = "reading", "The claim is read, alone or with a reply"
        AFTER = "after", "The claim is rated"
        RATING = "rating", "A reply is rated"
        CHECK = "check", "Attention check"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="items")
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    claim = models.ForeignKey(Claim, models.PROTECT, null=True, blank=True, related_name="+")
    text = models.ForeignKey(
        CounterNarrative, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    # Answered or skipped.
    done = models.BooleanField(default=False)
    skipped = models.BooleanField(default=False)
    # An attention check that was answered wrongly.
    failed = models.BooleanField(default=False)
    seconds = models.FloatField(null=True, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)

    objects = Unstaged["Item"]()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "position"], name="item_position")
        ]
        indexes = [models.Index(fields=["participant", "done", "position"], name="next_item")]

    def __str__(self) -> str:
        return f"Item {self.pk}"


class Response(models.Model):
    """One participant's ratings of one claim on one scale, in an experiment.

    It is made blank at their allotment, so that whoever drops out stays in the record.
    """

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="responses")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="+")
    # None in the control arm, and where an imported file names no text.
    text = models.ForeignKey(
        CounterNarrative, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    scale = models.ForeignKey(Scale, models.RESTRICT, related_name="responses")
    before = models.FloatField(null=True, blank=True)
    after = models.FloatField(null=True, blank=True)
    # From an imported file, by the names in `Study.covariates`.
    covariates = models.JSONField(default=dict, blank=True)
    # The time that they took to read, and when they gave `after`.
    seconds = models.FloatField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)

    objects = ScaleAnswerManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "claim", "scale"], name="one_response")
        ]

    def __str__(self) -> str:
        return f"Response {self.pk}"


class Rating(models.Model):
    """One person's rating of one text on one scale."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="ratings")
    text = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    scale = models.ForeignKey(Scale, models.RESTRICT, related_name="ratings")
    value = models.FloatField()
    seconds = models.FloatField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)

    objects = ScaleAnswerManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "text", "scale"], name="one_rating")
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"
