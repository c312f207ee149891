from typing import Any

from axes.utils import reset
from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    """A researcher. Annotators have no account: they are `annotation.Participant` rows."""

    def save(self, *args: Any, **kwargs: Any) -> None:
        # Django holds a new password here until it is saved, whichever page or command set it.
        has_new_password = vars(self).get("_password") is not None
        super().save(*args, **kwargs)
        if has_new_password:
            self.unlock()

    def unlock(self) -> None:
        """Forgets their wrong passwords, from every address."""
        reset(username=self.username)


class ApiToken(models.Model):
    """Only its hash is kept, so a copy of the database opens no door."""

    user = models.ForeignKey(User, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100, help_text="What it is for.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name
