"""Simulated audiences. Personas rate and comment; nothing writes posts in their voice."""

from django.db import models

from annotation.models import Topic


class Panel(models.Model):
    class Audience(models.TextChoices):
        HOSTILE = "hostile", "Hostile: they believe the claims"
        BYSTANDER = "bystander", "Bystanders: they have not made up their minds"

    topic = models.ForeignKey(Topic, models.CASCADE, related_name="panels")
    name = models.CharField(max_length=200)
    audience = models.CharField(max_length=20, choices=Audience, default=Audience.HOSTILE)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["topic", "name"], name="panel_name")]

    def __str__(self) -> str:
        return self.name


class Persona(models.Model):
    panel = models.ForeignKey(Panel, models.CASCADE, related_name="personas")
    pseudonym = models.CharField(max_length=100, help_text="Never a real name or handle.")
    summary = models.TextField(help_text="What this reader believes, and what moves them.")
    own_posts = models.JSONField(default=list, blank=True)
    contrasting_posts = models.JSONField(default=list, blank=True)
    invented = models.BooleanField(default=True, help_text="Not based on any real person.")

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["panel", "pseudonym"], name="persona_pseudonym")
        ]

    def __str__(self) -> str:
        return self.pseudonym
