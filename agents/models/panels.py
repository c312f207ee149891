"""Simulated audiences. Personas rate and comment; nothing writes posts in their voice."""

from django.db import models

from agents.models.profiles import ModelProfile
from annotation.errors import InputError
from annotation.models import Topic


class Panel(models.Model):
    class Audience(models.TextChoices):
        HOSTILE = "hostile", "Hostile: they believe the claims"
        BYSTANDER = "bystander", "Bystanders: they have not made up their minds"

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="panels")
    name = models.CharField(max_length=200)
    audience = models.CharField(max_length=20, choices=Audience, default=Audience.HOSTILE)
    built_by = models.OneToOneField(
        "Run", models.SET_NULL, null=True, blank=True, editable=False, related_name="built_panel"
    )
    rehearsal = models.BooleanField(
        default=False, editable=False, help_text="The rehearsal model wrote its summaries."
    )

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["topic", "name"], name="panel_name")]

    def __str__(self) -> str:
        return f"{self.name} (rehearsal)" if self.rehearsal else self.name

    def has_held_out_posts(self) -> bool:
        return self.personas.exclude(held_out_posts=[]).exists()

    def check_fit_for(self, profile: ModelProfile | None) -> None:
        """A real model's ratings would pass for results, though the personas are placeholders."""
        if self.rehearsal and profile and not profile.is_rehearsal:
            raise InputError(
                f"The summaries of the panel {self.name} are placeholders from a rehearsal. "
                "Build it again with a real model."
            )


class Persona(models.Model):
    panel = models.ForeignKey(Panel, models.CASCADE, related_name="personas")
    pseudonym = models.CharField(max_length=100, help_text="Never a real name or handle.")
    summary = models.TextField(help_text="What this reader believes, and what moves them.")
    own_posts = models.JSONField(default=list, blank=True)
    contrasting_posts = models.JSONField(default=list, blank=True)
    # For the fidelity test alone. No persona's prompt holds them.
    held_out_posts = models.JSONField(default=list, blank=True)
    invented = models.BooleanField(default=True, help_text="Not based on any real person.")
    held_out = models.BooleanField(
        "held out for confirmation",
        default=False,
        help_text="It takes no part in refinement's rewrites, and only confirms their gain.",
    )

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["panel", "pseudonym"], name="persona_pseudonym")
        ]

    def __str__(self) -> str:
        return self.pseudonym
