"""The rule that wording which annotators may have seen never changes."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from annotation.tables.text import tidy

# The values of Study.Status in which no annotator has seen anything.
UNOPENED = ("building", "draft")


class FrozenWording(models.Model):
    """A row whose `text` is fixed once a study that uses it has opened.

    Wording that was never known, as after an import of ids alone, can still be filled in.
    """

    text = models.TextField("wording", blank=True)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.check_wording()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        self.check_wording()

    def in_opened_study(self) -> bool:
        raise NotImplementedError

    def why_frozen(self) -> str:
        return "is in a study that has opened" if self.in_opened_study() else ""

    def check_wording(self) -> None:
        # A browser sends every line break as two characters, which is no rewording.
        self.text = tidy(self.text)
        if self._state.adding:
            return
        stored = type(self)._default_manager.values_list("text", flat=True).get(pk=self.pk)
        if stored and tidy(stored) != self.text and (reason := self.why_frozen()):
            raise ValidationError(
                f"This {self._meta.verbose_name} {reason}, so its wording is frozen. "
                "Add a new one instead."
            )
