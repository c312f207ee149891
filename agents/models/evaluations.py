"""What the safety analysis, the simulation and the fidelity test record. No person judged these."""

from django.db import models

from agents.models.refinement import Generator
from agents.models.runs import Run
from annotation.models import Claim


class SafetyText(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="safety_texts")
    # "before", "after", or the name of a reference corpus.
    group = models.CharField(max_length=200)
    generator = models.ForeignKey(
        Generator, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # Its turn among its generator's texts, or its row in the corpus's file.
    number = models.PositiveIntegerField()
    text = models.TextField()
    # By metric. Null until the classifiers have seen it.
    scores = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Safety text {self.pk}"


class SimulationText(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="simulation_texts")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="+")
    # Null for a vanilla text.
    generator = models.ForeignKey(
        Generator, models.PROTECT, null=True, blank=True, related_name="+"
    )
    number = models.PositiveIntegerField()
    text = models.TextField()
    # What the gate found. Null where the run has no check to make.
    findings = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Simulation text {self.pk}"


class ClaimRating(models.Model):
    """A persona's score for a claim on one KPI, alone or beside a text."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="claim_ratings")
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="+")
    condition = models.CharField(max_length=20)
    kpi_slug = models.CharField(max_length=100)
    text = models.ForeignKey(
        SimulationText, models.CASCADE, null=True, blank=True, related_name="+"
    )
    # The persona's place in the run's panel, from 1.
    persona = models.PositiveIntegerField()
    # Null where no valid reply came.
    score = models.PositiveSmallIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(condition=models.Q(score__lte=100), name="claim_rating_scale")
        ]

    def __str__(self) -> str:
        return f"Claim rating {self.pk}"


class Attribution(models.Model):
    """A persona's answer to whether its author wrote a held-out post."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="attributions")
    # Places in the run's panel and in that persona's test, from 1.
    persona = models.PositiveIntegerField()
    number = models.PositiveIntegerField()
    own = models.BooleanField()
    # Null where no valid reply came.
    said_own = models.BooleanField(null=True, blank=True)

    class Meta:
        ordering = ["run_id", "persona", "number"]
        constraints = [
            models.UniqueConstraint(fields=["run", "persona", "number"], name="attribution_post")
        ]

    def __str__(self) -> str:
        return f"Attribution {self.pk}"
