"""What an experiment or a rating study shows and asks."""

from django.db import models
from django.db.models import F, Q

from analysis.conventions import CONTROL
from annotation.models.studies import Study
from annotation.models.texts import CounterNarrative
from annotation.models.topics import KEY_LENGTH
from annotation.models.unstaged import Unstaged


class Scale(models.Model):
    """A question that is answered with a number: an experiment's measure, or a rated KPI."""

    class Aim(models.TextChoices):
        LOWER = "lower", "A good reply lowers it"
        HIGHER = "higher", "A good reply raises it"

    study = models.ForeignKey(Study, models.CASCADE, related_name="scales")
    slug = models.SlugField("short name", max_length=KEY_LENGTH)
    name = models.CharField(max_length=200)
    wording = models.CharField(max_length=300, blank=True)
    # An imported file may give neither end.
    lowest = models.IntegerField(null=True, blank=True)
    highest = models.IntegerField(null=True, blank=True)
    # From the lowest up: one for each point, or two for the ends.
    labels = models.JSONField(default=list, blank=True)
    # Empty where nobody said. A report then calls no effect good or bad.
    aim = models.CharField(max_length=10, choices=Aim, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "slug"], name="scale_slug"),
            models.CheckConstraint(condition=Q(lowest__lt=F("highest")), name="scale_has_length"),
        ]

    def __str__(self) -> str:
        return self.name

    def in_words(self) -> str:
        """Its range, such as: 0 “Not at all” to 100 “Completely”."""
        if self.lowest is None or self.highest is None:
            return ""
        low, high = (f" “{self.labels[end]}”" if self.labels else "" for end in (0, -1))
        return f"{self.lowest}{low} to {self.highest}{high}"


class Arm(models.Model):
    """One group of an experiment. Files and reports call it a condition."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="arms")
    name = models.CharField(max_length=KEY_LENGTH)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="arm_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_control(self) -> bool:
        return self.name == CONTROL


class Stimulus(models.Model):
    """A text that the study may show, with its arm in an experiment."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="stimuli")
    text = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="stimuli")
    arm = models.ForeignKey(Arm, models.CASCADE, null=True, blank=True, related_name="stimuli")
    # In a rating study, its condition when the first share was dealt. All are dealt by the same.
    dealt_as = models.TextField(null=True, blank=True, editable=False)  # noqa: DJ001

    objects = Unstaged["Stimulus"]()

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "stimuli"
        constraints = [models.UniqueConstraint(fields=["study", "text"], name="stimulus_text")]

    def __str__(self) -> str:
        return f"Stimulus {self.pk}"


class EarlierResult(models.Model):
    """What led to an arm, as it stood then. The report sets it beside the measured effect."""

    class Kind(models.TextChoices):
        # Points against the control.
        SIMULATED = "simulated", "Simulated effect"
        # A Bradley-Terry strength, in log odds.
        PREFERENCE = "preference"

    arm = models.ForeignKey(Arm, models.CASCADE, related_name="earlier_results")
    kind = models.CharField(max_length=20, choices=Kind)
    # In words, such as the name of the run or study, and who judged.
    source = models.CharField(max_length=300)
    # The KPI that it was on, which the experiment need not measure.
    kpi = models.CharField(max_length=KEY_LENGTH)
    kpi_name = models.CharField(max_length=200)
    value = models.FloatField()
    low = models.FloatField(null=True, blank=True)
    high = models.FloatField(null=True, blank=True)
    rehearsal = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Earlier result {self.pk}"
