"""The options of a fidelity test."""

from typing import Any

from django import forms

from agents.kinds.fidelity.inputs import FidelityInputs
from agents.kinds.fidelity.launch import KIND, POSTS_EACH, launch_fidelity, testable_panels
from agents.models import Panel, Run
from agents.permissions import SENSITIVE
from agents.runs.forms import AS_MANY_AS_ANY, Flag, LaunchForm
from agents.runs.launch import Setup
from annotation.errors import InputError


class FidelityForm(LaunchForm):
    kind = KIND
    permissions = (SENSITIVE,)
    flags = {"panel": Flag("--panel", help="default: the latest with held-out posts")}
    intro = (
        "Each persona sees held-out posts, one a call, half by its own author and half by the "
        "panel's others. It says whether its author wrote each."
    )

    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    posts_each = forms.IntegerField(
        initial=POSTS_EACH,
        min_value=1,
        max_value=AS_MANY_AS_ANY,
        label="Own posts for each persona",
        help_text="It sees as many by others. Fewer are used where fewer were held out.",
    )

    def prepare(self) -> dict[str, Any]:
        if not (panels := testable_panels(self.topic)):
            raise InputError(
                f"No panel of {self.topic} has held-out posts to test on. Build one from posts, "
                "on its pipeline page or with: cnstudy build_personas"
            )
        self.limit_choices(panel=panels)
        return {"panel": panels.last()}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        return launch_fidelity(data["panel"], setup, data["posts_each"])


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = FidelityInputs.of(run)
    return {"panel": inputs.panel_id, "posts_each": inputs.posts_each}
