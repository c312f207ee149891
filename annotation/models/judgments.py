"""Who was shown what, and what they chose."""

from django.db import models
from django.db.models import F, Q

from annotation.models.counting import AssignmentManager, JudgmentManager
from annotation.models.pairs import Pair
from annotation.models.participants import Participant
from annotation.models.studies import new_token  # noqa: F401  (migrations name it here)
from annotation.models.texts import CounterNarrative
from annotation.models.topics import Kpi

# An assignment with a comment, a flag or a skip.
NOTED = ~Q(comment="") | Q(left_flagged=True) | Q(right_flagged=True) | Q(skipped=True)
# One that was never shown, because it has replies that the annotator skipped elsewhere.
PASSED_OVER = Q(skipped=True, answered_at=None)


class Assignment(models.Model):
    """A pair in one annotator's queue, with the sides as they are shown."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    pair = models.ForeignKey(Pair, models.CASCADE, related_name="assignments")
    position = models.PositiveIntegerField()
    left = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    right = models.ForeignKey(CounterNarrative, models.RESTRICT, related_name="+")
    # In an adaptive study: a balanced pair that is served only if no refit has chosen a better.
    provisional = models.BooleanField(default=False)
    # Judged or skipped.
    done = models.BooleanField(default=False)
    skipped = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    left_flagged = models.BooleanField(default=False)
    right_flagged = models.BooleanField(default=False)
    # An attention check that was answered wrongly before an undo.
    failed = models.BooleanField(default=False)
    # How often the answer has been changed. A form names the revision that it replaces.
    revision = models.PositiveIntegerField(default=0)
    # Its judgments in brief, so that the dashboard need not read them.
    lean = models.IntegerField(default=0, help_text="Left choices minus right choices.")
    seconds = models.FloatField(null=True, blank=True)
    answered_at = models.DateTimeField(null=True, blank=True)

    objects = AssignmentManager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "pair"], name="assignment_pair"),
            models.UniqueConstraint(fields=["participant", "position"], name="assignment_position"),
            models.CheckConstraint(condition=~Q(left=F("right")), name="assignment_two_sides"),
        ]
        indexes = [
            models.Index(fields=["participant", "done", "position"], name="next_pair"),
            models.Index(fields=["participant", "skipped"], condition=NOTED, name="noted_pairs"),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"


class Judgment(models.Model):
    """One person's choice. It stores the text chosen, never a side, and no text for a tie."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="judgments")
    kpi = models.ForeignKey(Kpi, models.PROTECT, related_name="+")
    chosen = models.ForeignKey(
        CounterNarrative, models.RESTRICT, null=True, blank=True, related_name="+"
    )
    # Imported files may give neither.
    seconds = models.FloatField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)

    objects = JudgmentManager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "kpi"], name="judgment_kpi")]
        # All that the data version reads. A study's rows lie scattered over the table itself.
        indexes = [models.Index(fields=["assignment", "kpi", "chosen"], name="judgment_choices")]

    def __str__(self) -> str:
        return f"Judgment {self.pk}"


class Revision(models.Model):
    """The audit trail: an answer as it stood before the annotator went back and changed it."""

    assignment = models.ForeignKey(Assignment, models.CASCADE, related_name="revisions")
    number = models.PositiveIntegerField(help_text="0 is the first answer.")
    choices = models.JSONField(help_text="The id of the chosen text, by KPI. Empty for a skip.")
    comment = models.TextField(blank=True)
    left_flagged = models.BooleanField()
    right_flagged = models.BooleanField()
    seconds = models.FloatField(null=True)
    answered_at = models.DateTimeField(null=True)
    replaced_at = models.DateTimeField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["assignment", "number"], name="revision_number")
        ]

    def __str__(self) -> str:
        return f"Revision {self.number} of assignment {self.assignment_id}"
