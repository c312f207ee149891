"""The rule that wording which annotators may have seen never changes."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from analysis.phrases import listed
from annotation.tables.text import tidy

# The values of Study.Status in which no annotator has seen anything.
UNOPENED = ("building", "draft")
MOST_NAMED = 10


def in_words(work: Sequence[models.Model]) -> str:
    """Studies and runs, by name."""
    named = [
        f"the study “{each}”" if each._meta.model_name == "study" else str(each)
        for each in work[:MOST_NAMED]
    ]
    return listed([*named, *[f"{len(work) - MOST_NAMED:,} more"] * (len(work) > MOST_NAMED)])


def opened(studies: Sequence[models.Model]) -> str:
    return f"{in_words(studies)}, which {'has' if len(studies) == 1 else 'have'} opened"


class Frozen(ValidationError):
    """It keeps the studies that it names, so that a page can link to them."""

    def __init__(self, message: str, studies: Sequence[models.Model]) -> None:
        super().__init__(message)
        self.studies = studies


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

    def opened_studies(self) -> Sequence[models.Model]:
        raise NotImplementedError

    def in_opened_study(self) -> bool:
        return bool(self.opened_studies())

    def frozen_by(self) -> Sequence[models.Model]:
        return self.opened_studies()

    def why_frozen(self) -> str:
        """What follows the row's name in a sentence, or "" if its wording may change."""
        studies = self.opened_studies()
        return f"is in {opened(studies)}" if studies else ""

    def check_wording(self) -> None:
        # A browser sends every line break as two characters, which is no rewording.
        self.text = tidy(self.text)
        if self._state.adding:
            return
        stored = type(self)._default_manager.values_list("text", flat=True).get(pk=self.pk)
        if stored and tidy(stored) != self.text and (reason := self.why_frozen()):
            raise Frozen(
                f"This {self._meta.verbose_name} {reason}, so its wording is frozen. "
                "Add a new one instead.",
                self.frozen_by(),
            )
