"""How a study's people come to it, and how they are paid."""

import secrets
from decimal import Decimal

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

REWARD = [MinValueValidator(0), MaxValueValidator(Decimal("999999.99"))]
CODE = RegexValidator(r"^[A-Za-z0-9_-]*\Z", "Use letters, digits, hyphens and underscores only.")


def new_token() -> str:
    return secrets.token_urlsafe(24)


class EnrolmentSettings(models.Model):
    class Enrolment(models.TextChoices):
        INVITED = "invited", "Invited: each annotator gets a link of their own"
        OPEN = "open", "Open: anyone with the study's link takes a free place"
        PROLIFIC = "prolific", "Prolific: open, with participant ids and completion codes"

    enrolment = models.CharField(max_length=20, choices=Enrolment, default=Enrolment.INVITED)
    # Empty while the study's link is revoked.
    join_token = models.CharField(
        max_length=64, default=new_token, blank=True, db_index=True, editable=False
    )
    lease_minutes = models.PositiveIntegerField(
        "minutes that a place is held",
        default=30,
        validators=[MinValueValidator(1), MaxValueValidator(525_600)],
        help_text="After this long with nothing saved, a newcomer may get their place. "
        "On Prolific nobody loses theirs: they only read as gone.",
    )
    completion_code = models.CharField(max_length=40, blank=True, validators=[CODE])
    screen_out_code = models.CharField(
        "screen-out code", max_length=40, blank=True, validators=[CODE]
    )
    reward = models.DecimalField(
        "reward for finishing",
        max_digits=8,
        decimal_places=2,
        null=True,
        blank=True,
        validators=REWARD,
        help_text="In your currency. The pay page gives the hourly rate that results.",
    )
    screen_out_reward = models.DecimalField(
        "reward if screened out",
        max_digits=8,
        decimal_places=2,
        null=True,
        blank=True,
        validators=REWARD,
    )

    class Meta:
        abstract = True

    @property
    def is_pool(self) -> bool:
        return self.enrolment != self.Enrolment.INVITED

    @property
    def is_paid(self) -> bool:
        """Whether it is a crowd whose members are each paid the same for finishing."""
        return self.is_pool and bool(self.completion_code or self.reward)
