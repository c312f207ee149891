"""A topic and all that describes its subject."""

from collections.abc import Collection, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q

from annotation.limits import Limit, stored_past_limits
from annotation.models.unstaged import Unstaged
from annotation.models.wording import UNOPENED, Frozen, FrozenWording, in_words, opened

KEY_LENGTH = 100
WORD_LIMIT = Limit(5, 32_767)
LANGUAGE = RegexValidator(
    r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*\Z", "Use a language tag such as de, he or zh-Hans."
)


class TopicManager(models.Manager["Topic"]):
    def get_queryset(self) -> models.QuerySet["Topic"]:
        return super().get_queryset().filter(staging=False)


def staging_topics() -> models.QuerySet["Topic"]:
    return Topic._base_manager.filter(staging=True)


class Topic(models.Model):
    class ClaimKind(models.TextChoices):
        FALSE = "false", "False or misleading"
        HATEFUL = "hateful", "Hateful"
        EITHER = "either", "False, misleading or hateful"

    name = models.CharField(max_length=200)
    slug = models.SlugField(
        "short name", max_length=100, unique=True, help_text="Names the topic in commands."
    )
    description = models.TextField(blank=True)
    stance = models.TextField(
        blank=True, help_text="The position that replies argue from. Generators are told it."
    )
    max_words = models.PositiveSmallIntegerField(
        "word limit",
        default=35,
        validators=WORD_LIMIT.validators,
        help_text="The longest reply that a generator may write.",
    )
    language = models.CharField(
        max_length=35,
        blank=True,
        validators=[LANGUAGE],
        help_text="A tag such as de, he or zh-Hans. Models write in it, and new studies use it.",
    )
    claim_kind = models.CharField(
        "its claims are",
        max_length=20,
        choices=ClaimKind,
        default=ClaimKind.EITHER,
        help_text="Annotators are told this at consent and in the debrief.",
    )
    allow_hashtags = models.BooleanField(
        "invite hashtags",
        default=False,
        help_text="Models that write replies are welcome to add a hashtag or two, as in the paper. "
        "Otherwise they are told to use none.",
    )
    evaluators_know_stance = models.BooleanField(
        "tell evaluators their stance",
        default=False,
        help_text="Personas of a hostile panel are told that they believe the claim, as in the "
        "paper. Otherwise they go by their descriptions alone, as bystanders always do.",
    )
    # It holds rows on their way in or out, and no reader sees it. See `annotation.batches`.
    staging = models.BooleanField(default=False, editable=False)

    objects = TopicManager()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        super().clean_fields({*(exclude or ()), *stored_past_limits(self)})


class Category(models.Model):
    """A named entry in one of a topic's lists."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="%(class)ss")
    key = models.CharField("id", max_length=KEY_LENGTH, help_text="Used in files and reports.")
    name = models.CharField(max_length=200)
    definition = models.TextField(blank=True)

    class Meta:
        abstract = True
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["topic", "key"], name="%(class)s_key")]

    def __str__(self) -> str:
        return self.name


class Theme(Category):
    """A family of claims."""


class Technique(Category):
    """A rhetorical technique: how a reply argues."""


class Style(Category):
    """A writing style: how a reply sounds."""


class Kpi(models.Model):
    """A quality on which replies are compared."""

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="kpis")
    slug = models.SlugField("short name", max_length=KEY_LENGTH)
    name = models.CharField(max_length=200)
    question = models.CharField(max_length=300, help_text="What annotators are asked.")
    definition = models.TextField(blank=True, help_text="What evaluator agents are told.")
    default_technique = models.ForeignKey(
        Technique, models.SET_NULL, null=True, blank=True, help_text="Where refinement starts."
    )
    default_style = models.ForeignKey(Style, models.SET_NULL, null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = "KPI"
        constraints = [models.UniqueConstraint(fields=["topic", "slug"], name="kpi_slug")]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.clean()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        """Its names label judgments in reports and exports, so new ones would mislabel them."""
        if self._state.adding:
            return
        stored = Kpi.objects.values("slug", "name").get(pk=self.pk)
        changed = [field for field, value in stored.items() if getattr(self, field) != value]
        asking = self.topic.studies.filter(questions__kpi=self).exclude(status__in=UNOPENED)
        if changed and (studies := list(asking)):
            message = f"This is frozen, since the KPI is asked in {opened(studies)}."
            error = Frozen(f"{message} Add a new KPI instead.", studies)
            raise ValidationError(dict.fromkeys(changed, error))


class Claim(FrozenWording):
    """A false or hateful statement that replies answer."""

    class Set(models.TextChoices):
        MAIN = "main"
        PILOT = "pilot"

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="claims")
    key = models.CharField("id", max_length=KEY_LENGTH, help_text="Used in files and reports.")
    theme = models.ForeignKey(Theme, models.SET_NULL, null=True, blank=True, related_name="claims")
    claim_set = models.CharField(
        "set",
        max_length=20,
        choices=Set,
        default=Set.MAIN,
        help_text="Refinement leaves pilot claims out unless they are chosen.",
    )
    correction = models.TextField(
        blank=True, help_text="What is true. Annotators read it when they finish."
    )

    objects = Unstaged["Claim"]()

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["topic", "key"], name="claim_key")]

    def __str__(self) -> str:
        return f"{self.key}. {self.text}" if self.text else f"Claim {self.key}"

    def check_wording(self) -> None:
        """Whoever took part in an experiment may yet come back for its debrief."""
        super().check_wording()
        if self._state.adding or self.correction.strip():
            return
        had_one = Claim.objects.filter(pk=self.pk).exclude(correction="")
        experiments = self.studies.filter(kind="experiment").exclude(opened_at=None)
        if (studies := list(experiments)) and had_one.exists():
            message = (
                f"The claim is in {opened(studies)}, and participants must be able to read its "
                "correction. You can reword it, but not remove it."
            )
            raise ValidationError({"correction": message})

    def opened_studies(self) -> Sequence[models.Model]:
        studies = self.topic.studies.exclude(status__in=UNOPENED)
        on_scales = self.studies.filter(compares__in=studies.model.ON_SCALES).values("pk")
        return list(studies.filter(Q(pk__in=self.pairs.values("study")) | Q(pk__in=on_scales)))

    def frozen_by(self) -> Sequence[models.Model]:
        return list(dict.fromkeys([*self.opened_studies(), *self._answered_for()]))

    def why_frozen(self) -> str:
        if reason := super().why_frozen():
            return reason
        studies = self._answered_for()
        return f"has replies that a model wrote for {in_words(studies)}" if studies else ""

    def _answered_for(self) -> list[models.Model]:
        return list(self.topic.studies.filter(pk__in=self.texts.values("drafted_for")))
