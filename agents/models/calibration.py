"""What a model made of a study's pairs. People's own choices are never copied here."""

from django.db import models

from agents.models.runs import Run


class PairRating(models.Model):
    """A model's choice between two texts on one KPI, in one of the two orders."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="pair_ratings")
    # Places in the run's sample and in its panel, from 1. A rubric counts as persona 1.
    pair = models.PositiveIntegerField()
    persona = models.PositiveIntegerField()
    # Whether the pair's second text was shown first, as the left one.
    swapped = models.BooleanField()
    kpi_slug = models.CharField(max_length=100)
    # Null where no valid reply came. Only personas give scores, and a tie chooses no side.
    left_score = models.PositiveSmallIntegerField(null=True, blank=True)
    right_score = models.PositiveSmallIntegerField(null=True, blank=True)
    left_chosen = models.BooleanField(null=True, blank=True)
    tied = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["run", "pair", "persona", "swapped", "kpi_slug"], name="pair_rating_once"
            ),
            models.CheckConstraint(
                condition=models.Q(left_score__lte=100, right_score__lte=100),
                name="pair_rating_scale",
            ),
            models.CheckConstraint(
                condition=models.Q(tied=False) | models.Q(left_chosen__isnull=True),
                name="pair_rating_tie_has_no_side",
            ),
        ]

    def __str__(self) -> str:
        return f"Pair rating {self.pk}"
