from typing import Any

from django.db import models
from django.db.models import Q

from annotation.models.counting import ParticipantManager, annotator_counts
from annotation.models.studies import ConsentVersion, Study, new_token
from annotation.models.topics import KEY_LENGTH

# Neither the annotator nor a researcher has ended their part in the study.
TAKING_PART = Q(
    withdrawn_at=None, screened_out_at=None, revoked_at=None, replaced_at=None, stopped_at=None
)


class Participant(models.Model):
    """An annotator's place in one study. The token in their link is their only credential."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    pseudonym = models.CharField(max_length=KEY_LENGTH)
    token = models.CharField(max_length=64, unique=True, default=new_token, editable=False)
    prolific_id = models.CharField(max_length=64, blank=True)
    # A keyed hash of who enrolled. It outlasts withdrawal, so that nobody enrols twice.
    entry_key = models.CharField(max_length=64, blank=True, db_index=True, editable=False)

    consented_at = models.DateTimeField(null=True, blank=True)
    consent = models.ForeignKey(
        ConsentVersion, models.RESTRICT, null=True, blank=True, related_name="participants"
    )
    shares_comments = models.BooleanField(
        default=False, help_text="They agreed that a model may be given their comments."
    )
    # Their consent said that people wrote every reply.
    told_no_ai = models.BooleanField(default=False, editable=False)
    # A background answer screened them out, before they saw any claim.
    ineligible = models.BooleanField(default=False, editable=False)
    briefed = models.BooleanField(default=False)
    background = models.JSONField(default=dict, blank=True)
    practised = models.PositiveSmallIntegerField(default=0)
    # The first holder of the share that they took over. None if they are that first holder.
    share_of = models.ForeignKey(
        "self", models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )
    # Where each sees a few claims: the ids of theirs. A handover takes the queue, and leaves these.
    given_claims = models.JSONField(default=list, blank=True, editable=False)
    # How long their queue was before a handover. 0 without one, or if that is not known.
    given_pairs = models.PositiveIntegerField(default=0, editable=False)
    # They once had no pair left, and so earned the reward, whatever happened afterwards.
    has_finished = models.BooleanField(default=False, editable=False)
    # The completion or screen-out code that they last saw.
    shown_code = models.CharField(max_length=40, blank=True, editable=False)
    # The lease on a place in a pool runs from here.
    active_at = models.DateTimeField(null=True, blank=True)

    withdrawn_at = models.DateTimeField(null=True, blank=True)
    screened_out_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    replaced_at = models.DateTimeField(null=True, blank=True)
    # On scales: they read the debrief before finishing, so they cannot go on. Their answers stay.
    stopped_at = models.DateTimeField(null=True, blank=True, editable=False)
    cut_short = models.BooleanField(default=False, help_text="Replaced before they had finished.")
    redone = models.BooleanField(default=False, help_text="Even their judged pairs were passed on.")
    excluded = models.BooleanField(
        default=False, help_text="Their judgments are exported, and left out of reports."
    )
    exclusion_reason = models.CharField(max_length=300, blank=True)

    objects = ParticipantManager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["study", "pseudonym"], name="participant_pseudonym"),
            models.UniqueConstraint(
                fields=["study", "entry_key"], condition=~Q(entry_key=""), name="one_entry"
            ),
        ]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def full_pseudonym(self) -> str:
        """Their name in every study: annotator 3 of `pilot` is `pilot/3` from then on."""
        return self.pseudonym if "/" in self.pseudonym else f"{self.study.slug}/{self.pseudonym}"

    @property
    def counts(self) -> bool:
        """Whether `Participant.objects.counted()` holds them."""
        return annotator_counts(self)

    @property
    def queue(self) -> models.QuerySet[Any]:
        """Their assignments or items, which share position, done, skipped, seconds, answered_at."""
        return (self.items if self.study.uses_scales else self.assignments).all()

    @property
    def ended(self) -> bool:
        left = self.withdrawn_at or self.stopped_at
        return any((left, self.screened_out_at, self.revoked_at, self.replaced_at))


class RetiredLink(models.Model):
    """A link that was revoked. It opens nothing, and is kept to say so in the study's language."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="retired_links")
    token = models.CharField(max_length=64, db_index=True, editable=False)
    # Whose part it ended. On scales it still gives them the debrief.
    participant = models.ForeignKey(
        Participant, models.SET_NULL, null=True, blank=True, editable=False, related_name="+"
    )

    def __str__(self) -> str:
        return f"Retired link {self.pk}"


class Bonus(models.Model):
    """A bonus that a researcher has marked as paid, so that no later list holds it again."""

    class Kind(models.TextChoices):
        PART_PAY = "part_pay"
        TOP_UP = "top_up", "Top-up"

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="bonuses")
    kind = models.CharField(max_length=20, choices=Kind)
    amount = models.DecimalField(max_digits=12, decimal_places=2)
    # The same for all of one list.
    paid_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "bonuses"

    def __str__(self) -> str:
        return f"Bonus {self.pk}"
