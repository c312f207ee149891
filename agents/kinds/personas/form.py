"""The options for building a panel."""

from dataclasses import asdict
from typing import Any

from django import forms

from agents.kinds.forms import PostsForm
from agents.kinds.personas.inputs import BuildingInputs
from agents.kinds.personas.launch import KIND, launch_building
from agents.material.sampling import Sizes
from agents.models import Panel, Run
from agents.permissions import SENSITIVE
from agents.runs.forms import AS_MANY_AS_ANY, Flag
from agents.runs.launch import Setup


def _size(name: str, label: str, help_text: str, least: int = 0) -> forms.IntegerField:
    initial = getattr(Sizes, name)
    return forms.IntegerField(
        initial=initial, min_value=least, max_value=AS_MANY_AS_ANY, label=label, help_text=help_text
    )


class BuildingForm(PostsForm):
    kind = KIND
    permissions = (SENSITIVE, "agents.add_panel")
    flags = {"name": Flag("name")}
    intro = (
        "Each of the most active authors becomes a persona. Some of their posts are held out for "
        "a test, and the model summarises them from the rest. Those posts go to the model's "
        "provider, without handles or links; names in their wording are not removed."
    )

    name = forms.CharField(max_length=200, label="Panel name")
    audience = forms.ChoiceField(choices=Panel.Audience.choices, initial=Panel.Audience.HOSTILE)
    personas = _size("personas", "Personas", "The most that the panel will have.", 2)
    held_out = _size("held_out", "Held-out posts", "Kept out of every persona, to test it.")
    summarised = _size("summarised", "Posts to summarise", "The most that the model reads.", 1)
    own = _size("own", "Own posts", "Shown with the persona in every call.", 1)
    contrasting = _size("contrasting", "Contrasting posts", "By the panel's other authors.")

    def prepare(self) -> dict[str, Any]:
        return super().prepare() | {"name": f"Panel {self.topic.panels.count() + 1}"}

    def folded(self) -> dict[str, list[str]]:
        return {"Posts for each persona": ["held_out", "summarised", "own", "contrasting"]}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        sizes = Sizes(**{name: data[name] for name in vars(Sizes())})
        return launch_building(data["posts"], setup, data["name"], data["audience"], sizes)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = BuildingInputs.of(run)
    return asdict(inputs.sizes) | {"posts": inputs.post_set, "audience": inputs.audience}
