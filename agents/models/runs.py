"""Long jobs and their journal of model calls."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from django.conf import settings
from django.db import models

from agents.kinds import kind_choices
from agents.models.profiles import ModelProfile
from annotation.models import Study, Topic
from annotation.models.tasks import Leased

TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
Row = TypeVar("Row", bound=models.Model)


def model_name(stored: dict[str, Any]) -> str:
    return f"{stored['model_id']} ({stored['provider']})" if stored else "no model"


@dataclass
class Unsaved:
    """What is saved together with a planned run."""

    # Each comes after any row that it points at.
    rows: list[models.Model] = field(default_factory=list)
    # Called first, in the same transaction.
    first: list[Callable[[], object]] = field(default_factory=list)


class Run(Leased):
    class Kind(models.TextChoices):
        """Names for two of the kinds. `agents.kinds` lists them all."""

        REFINEMENT = "refinement"
        VALIDATION = "validation", "Validation texts"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PAUSED = "paused"
        CANCELLED = "cancelled"
        FAILED = "failed"
        DONE = "done"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    RESUMABLE = (*ACTIVE, Status.PAUSED, Status.FAILED)

    kind = models.CharField(max_length=40, choices=kind_choices)
    topic = models.ForeignKey(Topic, models.PROTECT, related_name="runs")
    parent = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="children"
    )
    study = models.ForeignKey(Study, models.SET_NULL, null=True, blank=True, related_name="runs")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    # The snapshot: later edits to the topic, panel or profile do not change what a run does.
    # A kind that calls no model has no profile, and empty settings.
    profile = models.ForeignKey(
        ModelProfile, models.PROTECT, null=True, blank=True, verbose_name="model"
    )
    model_settings = models.JSONField(default=dict, blank=True)
    prices = models.JSONField(null=True, blank=True)
    # Read it through its kind's `Inputs`, and `results` through its `Results`.
    inputs = models.JSONField(blank=True)
    seed = models.PositiveBigIntegerField(default=0)
    version = models.CharField(max_length=40)

    budget_dollars = models.FloatField(null=True, blank=True)
    budget_calls = models.PositiveIntegerField(null=True, blank=True)
    # Each change of model that a researcher made midway: {"role", "from", "to", "after_calls"}.
    model_changes = models.JSONField(default=list, blank=True)
    # For a kind whose findings are too small to need a table.
    results = models.JSONField(default=dict, blank=True)
    # For a small trial, the full run that it stands for. See `runs.cost.trial`.
    trial_of = models.JSONField(null=True, blank=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED, db_index=True)
    message = models.TextField(blank=True)
    # How often each step has paused for invalid replies. Each time earns it fresh attempts.
    retry_rounds = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["-pk"]
        permissions = [("view_sensitive", "Can see personas, refined prompts and raw calls")]

    def __str__(self) -> str:
        if self.is_rehearsal:
            return f"Run {self.pk} (rehearsal)"
        return f"Run {self.pk} (trial)" if self.trial_of else f"Run {self.pk}"

    @cached_property
    def unsaved(self) -> Unsaved:
        return Unsaved()

    def rows(self, model: type[Row], path: str = "run") -> list[Row]:
        """Its rows of one table, also while it is only planned. `path` leads from them to it."""
        if self.pk is None:
            return [row for row in self.unsaved.rows if isinstance(row, model)]
        return list(model._default_manager.filter(**{path: self}))

    @property
    def heading(self) -> str:
        return f"{self.get_kind_display()}: {str(self).lower()}"

    @property
    def model_name(self) -> str:
        return model_name(self.model_settings)

    def profile_names_other_model(self) -> bool:
        if self.profile is None:
            return False
        current, stored = self.profile.keyless_settings(), self.model_settings
        return (current.provider, current.model_id) != (stored["provider"], stored["model_id"])

    @property
    def is_rehearsal(self) -> bool:
        """Whether any of its output rests on the rehearsal model, its parent's prompts included."""
        if self.model_settings.get("provider") == "rehearsal":
            return True
        return self.parent is not None and self.parent.is_rehearsal


class RoleModel(models.Model):
    """The model of one role in a run, where it is not the run's own."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="role_models")
    role = models.CharField(max_length=40)
    profile = models.ForeignKey(ModelProfile, models.PROTECT, related_name="+")
    model_settings = models.JSONField()
    prices = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "role"], name="role_model")]

    def __str__(self) -> str:
        return f"{self.role}: {model_name(self.model_settings)}"


class Stall(models.Model):
    """An item of a run's work that got too few valid replies, and is set aside."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="stalls")
    # The kind's own name for the item. It is how the keys of its calls begin, where it can be.
    item = models.CharField(max_length=300)
    # In the researcher's words: a claim, say, and which part of the work on it.
    subject = models.TextField()
    part = models.TextField(blank=True)
    reason = models.TextField()
    # The calls that get fresh attempts if the run is resumed.
    scopes = models.JSONField(default=list)
    # A researcher chose to finish without it.
    left_out = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["run", "item"], name="stall_item")]

    def __str__(self) -> str:
        return f"{self.subject} ({self.part})" if self.part else self.subject


class Call(models.Model):
    """One request and its raw reply, saved before it is parsed, so that it is paid for once."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="calls")
    key = models.CharField("step", max_length=300)
    role = models.CharField(max_length=40)
    system = models.TextField("system prompt")
    user = models.TextField("user prompt")
    reply = models.TextField(blank=True)
    finish = models.CharField(max_length=20)
    problem = models.TextField(blank=True, help_text="Why the reply was not used.")
    # How many pieces, such as a panel's points, the prompt went without to fit the model's context.
    omitted = models.PositiveIntegerField(default=0)
    reported_model = models.TextField(blank=True)
    input_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    # In US dollars. Null where the prices were unknown.
    cost = models.FloatField(null=True, blank=True)
    seconds = models.FloatField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "key"], name="call_key")]
        # All that the ledger reads, so that the live page never scans the prompts.
        indexes = [
            models.Index(
                fields=[
                    "run",
                    "role",
                    "reported_model",
                    "finish",
                    "problem",
                    "cost",
                    *TOKEN_COUNTS,
                ],
                name="call_ledger",
            ),
            models.Index(
                fields=["run", "role", "omitted"],
                condition=models.Q(omitted__gt=0),
                name="call_omissions",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.run}: {self.key}"
