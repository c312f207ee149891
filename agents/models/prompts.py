"""A researcher's edits to the roles' prompts."""

from typing import Any

from django.conf import settings
from django.db import models


class TemplateVersion(models.Model):
    """One edit. The shipped wording is version 0, and new runs take the latest version."""

    name = models.CharField(max_length=100)
    number = models.PositiveIntegerField()
    text = models.TextField()
    note = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "number"]
        verbose_name = "role prompt"
        constraints = [models.UniqueConstraint(fields=["name", "number"], name="template_number")]

    def __str__(self) -> str:
        return f"{self.name}, version {self.number}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            raise ValueError("A template version never changes. Create a new one.")
        super().save(*args, **kwargs)
