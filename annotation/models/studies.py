from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from annotation.models.topics import Claim, Kpi, Topic

DEFAULT_CONSENT = (
    "You are invited to take part in a research study of replies to false or hateful claims. "
    "You will read a claim and two replies, and choose between the replies.\n\n"
    "We record your choices and how long each pair takes, under a pseudonym. The results, and "
    "the choices under that pseudonym, may be published. Taking part is voluntary."
)


class Study(models.Model):
    class Kind(models.TextChoices):
        PILOT = "pilot"
        VALIDATION = "validation"
        IMPORTED = "imported"

    class Status(models.TextChoices):
        BUILDING = "building", "Texts being written"
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    class Allocation(models.TextChoices):
        DISJOINT = "disjoint", "Disjoint: each pair goes to one annotator"
        OVERLAP = "overlap", "Full overlap: every annotator judges every pair"

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="studies")
    name = models.CharField(max_length=200, help_text="Annotators do not see it.")
    slug = models.SlugField(
        "short name", max_length=100, unique=True, help_text="Names the study in commands."
    )
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.PILOT)
    status = models.CharField(max_length=20, choices=Status, default=Status.DRAFT)
    claims = models.ManyToManyField(Claim, blank=True, related_name="studies")
    allocation = models.CharField(max_length=20, choices=Allocation, default=Allocation.DISJOINT)
    annotator_count = models.PositiveIntegerField(
        "annotators", default=2, validators=[MinValueValidator(1), MaxValueValidator(10_000)]
    )
    pairs_per_claim = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="How many pairs each annotator judges for each claim.",
    )
    seed = models.PositiveIntegerField(
        default=0, help_text="The same seed and texts give the same pairs, order and sides."
    )
    consent_text = models.TextField(
        default=DEFAULT_CONSENT,
        help_text="Notices about AI-generated texts, offensive claims and withdrawal are added.",
    )
    rehearsal = models.BooleanField(
        default=False, editable=False, help_text="Some texts came from the rehearsal model."
    )
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return f"{self.name} (rehearsal)" if self.rehearsal else self.name


class Question(models.Model):
    """A KPI as one study asks it, so that editing the KPI leaves opened studies as they were."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="questions")
    kpi = models.ForeignKey(Kpi, models.PROTECT, related_name="questions")
    wording = models.CharField(max_length=300)

    class Meta:
        ordering = ["kpi_id"]
        constraints = [models.UniqueConstraint(fields=["study", "kpi"], name="question_kpi")]

    def __str__(self) -> str:
        return self.wording
