"""The form that starts a pilot's generation."""

from typing import Any

from django import forms

from agents.kinds.pilot.inputs import PilotInputs
from agents.kinds.pilot.launch import KIND, default_claims, launch_pilot
from agents.models import Run
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from annotation.errors import InputError
from annotation.models import Claim, Style, Technique

AXES = ("claims", "techniques", "styles")
Checkboxes = forms.CheckboxSelectMultiple


class PilotForm(LaunchForm):
    kind = KIND
    intro = (
        "A model writes one reply for each claim, technique and style, within the topic's word "
        "limit. You review them before any annotator sees one."
    )
    permissions = ["annotation.add_counternarrative"]
    flags = {
        "claims": Flag("--claim", help="default: the pilot set, or else all"),
        "techniques": Flag("--technique", help="default: all"),
        "styles": Flag("--style", help="default: all"),
    }

    claims = forms.ModelMultipleChoiceField(Claim.objects.none(), widget=Checkboxes)
    techniques = forms.ModelMultipleChoiceField(Technique.objects.none(), widget=Checkboxes)
    styles = forms.ModelMultipleChoiceField(Style.objects.none(), widget=Checkboxes)

    def prepare(self) -> dict[str, Any]:
        choices = {axis: getattr(self.topic, axis).all() for axis in AXES}
        if lacking := [axis for axis, rows in choices.items() if not rows.exists()]:
            raise InputError(f"{self.topic} has no {' or '.join(lacking)}. Add some first.")
        self.limit_choices(**choices)
        return choices | {"claims": default_claims(self.topic)}

    def create(self, setup: Setup) -> Run:
        claims, techniques, styles = (list(self.cleaned_data[axis]) for axis in AXES)
        return launch_pilot(self.topic, setup, claims, techniques, styles)


def cloned_values(run: Run) -> dict[str, Any]:
    return {
        axis: [entry.pk for entry in entries] for axis, entries in PilotInputs.of(run).axes.items()
    }
