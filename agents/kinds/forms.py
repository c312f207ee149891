"""Fields that several launch forms share."""

from collections.abc import Sequence
from typing import Any, ClassVar

from django import forms
from django.contrib.auth import get_user_model

from agents.models import PostSet
from agents.pretrained import names_folder
from agents.runs.forms import LaunchForm
from annotation.errors import InputError
from annotation.models import Study
from annotation.models.studies import MAX_ANNOTATORS
from annotation.studies.life_cycle import unused_slug

SENSITIVE = "agents.view_sensitive"


class ModelNameField(forms.CharField):
    """A model that runs on this machine, by hub name or folder."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=300, **kwargs)

    @staticmethod
    def check_allowed(name: str, user_id: int | None) -> None:
        """Loading a checkpoint can run code that it holds."""
        superusers = get_user_model().objects.filter(is_superuser=True)
        if name and names_folder(name) and not superusers.filter(pk=user_id or 0).exists():
            raise InputError("Only a superuser can load a model from a folder on the server.")


class PostsForm(LaunchForm):
    """Starts a run on a file of posts."""

    permissions: ClassVar[Sequence[str]] = (SENSITIVE,)
    posts = forms.ModelChoiceField(PostSet.objects.none(), empty_label=None)

    def prepare(self) -> dict[str, Any]:
        if not self.topic.post_sets.exists():
            raise InputError(f"{self.topic} has no posts yet. Upload some on its pipeline page.")
        self.limit_choices(posts=self.topic.post_sets.all())
        return {}


class StudyForm(LaunchForm):
    """Starts a run that drafts a study from another run."""

    needs_parent = True
    permissions = ("annotation.add_study",)

    name = forms.CharField(max_length=200, label="Study name")
    annotators = forms.IntegerField(initial=2, min_value=1, max_value=MAX_ANNOTATORS)
    allocation = forms.ChoiceField(
        choices=Study.READY_PAIR_ALLOCATIONS,
        initial=Study.Allocation.OVERLAP,
        help_text="You can change these in the draft, before anyone sees it.",
    )

    def study(self) -> Study:
        data = self.cleaned_data
        return Study(
            name=data["name"],
            slug=unused_slug(data["name"]),
            annotator_count=data["annotators"],
            allocation=data["allocation"],
            seed=data["seed"],
        )
