"""What refinement produces. Agents' ratings live here, apart from people's judgments."""

from typing import Any

from django.db import models

from agents.models.runs import Run
from annotation.models import Claim, CounterNarrative, Kpi, Participant, Style, Technique


class Generator(models.Model):
    """The refinement of one prompt, for one claim and one target KPI."""

    class Stage(models.TextChoices):
        REFINING = "refining"
        CONFIRMING = "confirming"
        DONE = "done"

    run = models.ForeignKey(Run, models.CASCADE, related_name="generators")
    number = models.PositiveIntegerField()
    claim = models.ForeignKey(Claim, models.PROTECT, related_name="+")
    kpi = models.ForeignKey(Kpi, models.PROTECT, related_name="+")
    technique = models.ForeignKey(Technique, models.PROTECT, related_name="+")
    style = models.ForeignKey(Style, models.PROTECT, related_name="+")
    # The claim's wording and the fixed part of the prompt, as they were at launch.
    brief = models.JSONField()
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.REFINING)
    # The target scores of fresh texts, each {"mean", "sd", "n"}: {"first": [...], "best": [...]}.
    # A score also says whether the gate "blocked" its text.
    confirmation_scores = models.JSONField(default=dict, blank=True)
    # In a later round, the human feedback: {"losses": [...], "flags": [...]}. Comments are Quotes.
    testimony = models.JSONField(default=dict, blank=True)
    # The number of the prompt that its strategy chooses, so far. Null before its first turn, and
    # where it was refined before this was stored: see `records.first_and_best`.
    best_prompt = models.PositiveIntegerField(null=True, blank=True)
    # A race's turns, each as `loop.history.Heat`. Empty under Algorithm 1.
    heats = models.JSONField(default=list, blank=True)
    # A race's prompts with the estimates by which it chose, as in its report's `prompts`.
    tree = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["run_id", "number"]
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="generator_number")]

    def __str__(self) -> str:
        return f"Generator {self.number}"

    @property
    def call_name(self) -> str:
        """How the keys of its calls begin."""
        return f"generator-{self.number}"


class PromptVersion(models.Model):
    """The editable part of a generator's prompt. A rewrite is a new row."""

    generator = models.ForeignKey(Generator, models.CASCADE, related_name="prompts")
    parent = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="+")
    number = models.PositiveIntegerField()
    guidance = models.TextField()

    class Meta:
        ordering = ["generator_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["generator", "number"], name="prompt_number")
        ]

    def __str__(self) -> str:
        return f"Prompt {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ValueError("A prompt version never changes. Create a new one.")
        super().save(*args, **kwargs)


class Iteration(models.Model):
    """One rated text. In a race it has a few personas' ratings, and no feedback or rewrite."""

    generator = models.ForeignKey(Generator, models.CASCADE, related_name="iterations")
    number = models.PositiveIntegerField()
    prompt = models.ForeignKey(PromptVersion, models.CASCADE, related_name="+")
    text = models.TextField()
    # By KPI slug: {"mean", "sd", "n"}.
    scores = models.JSONField()
    # By KPI slug: {"good": [...], "bad": [...]}. Null where the mediator gave no valid reply.
    feedback = models.JSONField(null=True, blank=True)
    # By persona: the running summaries written in this iteration.
    summaries = models.JSONField(default=dict, blank=True)
    # The manager's new guidance. Null where it gave no valid reply.
    rewrite = models.TextField(null=True, blank=True)  # noqa: DJ001
    # What the gate found. Null where the run has no check to make.
    findings = models.JSONField(null=True, blank=True)

    class Meta:
        ordering = ["generator_id", "number"]
        constraints = [
            models.UniqueConstraint(fields=["generator", "number"], name="iteration_number")
        ]

    def __str__(self) -> str:
        return f"Iteration {self.number}"


class Rating(models.Model):
    """One persona's verdict on one KPI. A missing verdict has no row; it is never a zero."""

    iteration = models.ForeignKey(Iteration, models.CASCADE, related_name="ratings")
    persona = models.CharField(max_length=100)
    kpi_slug = models.CharField(max_length=100)
    score = models.PositiveSmallIntegerField()
    good = models.JSONField()
    bad = models.JSONField()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["iteration", "persona", "kpi_slug"], name="rating_kpi"),
            models.CheckConstraint(condition=models.Q(score__lte=100), name="rating_scale"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class Quote(models.Model):
    """An annotator's comment, as a manager is given it. It is deleted when they withdraw."""

    generator = models.ForeignKey(Generator, models.CASCADE, related_name="quotes")
    participant = models.ForeignKey(Participant, models.PROTECT, related_name="+")
    # Names it in prompts, and is unique in its run.
    number = models.PositiveIntegerField()
    words = models.TextField()
    reply_a = models.TextField()
    reply_b = models.TextField()

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return f"Comment {self.number}"


class Generation(models.Model):
    """Where a generated text came from."""

    text = models.OneToOneField(CounterNarrative, models.CASCADE, related_name="generation")
    run = models.ForeignKey(Run, models.PROTECT, related_name="generations")
    # Null for a text that no refinement's prompt wrote.
    prompt = models.ForeignKey(
        PromptVersion, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # How the keys of its calls begin, and its wording before any researcher's edit.
    step = models.CharField(max_length=300, blank=True)
    written = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Generation {self.pk}"
