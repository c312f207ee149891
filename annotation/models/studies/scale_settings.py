"""The settings that only an experiment or a rating study has."""

from django.db import models

from analysis.design.feasibility import MAX_ANNOTATORS
from annotation.limits import Limit

POINTS = Limit(0.01, 1000, whole=False)


class ScaleSettings(models.Model):
    asks_before = models.BooleanField(
        "ask for a rating before",
        default=True,
        help_text="It takes a little longer, and needs far fewer people for the same precision.",
    )
    planned_effect = models.FloatField(
        "effect to detect",
        null=True,
        blank=True,
        validators=POINTS.validators,
        help_text="In points of the first scale. The study plan gives its power for this effect.",
    )
    planned_sd = models.FloatField(
        "expected standard deviation",
        null=True,
        blank=True,
        validators=POINTS.validators,
        help_text="How much people's ratings of one claim differ, in points of the first scale.",
    )
    # The columns of an imported file that its effects are adjusted for.
    covariates = models.JSONField(default=list, blank=True, editable=False)
    ratings_per_text = models.PositiveIntegerField(
        "ratings of each text",
        null=True,
        blank=True,
        validators=Limit(1, MAX_ANNOTATORS).validators,
        help_text="How many annotators rate each text. Agreement needs at least two.",
    )

    class Meta:
        abstract = True
