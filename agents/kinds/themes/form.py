"""The options of an analysis by theme."""

from typing import Any

from django import forms

from agents.kinds.refinement.follow_up.claims import ClaimsForm, claim_values
from agents.kinds.refinement.follow_up.parent import require_iterations
from agents.kinds.themes.inputs import ThemeInputs
from agents.kinds.themes.launch import KIND, TOP_SCORES, WINDOW, launch_analysis
from agents.models import Run
from agents.runs.forms import AS_MANY_AS_ANY
from agents.runs.launch import Setup


class AnalysisForm(ClaimsForm):
    kind = KIND
    intro = (
        "Compares the themes of a refinement's claims on their score curves, peaks and deltas. "
        "It calls no model. To regroup the claims, change their themes under Claims first."
    )

    top = forms.IntegerField(
        initial=TOP_SCORES,
        min_value=1,
        max_value=AS_MANY_AS_ANY,
        label="Top scores",
        help_text="How many of a claim's best iterations make its peak.",
    )
    window = forms.IntegerField(
        initial=WINDOW,
        min_value=1,
        max_value=AS_MANY_AS_ANY,
        help_text="A delta compares this many iterations up to the best with as many at the start.",
    )

    def prepare(self) -> dict[str, Any]:
        require_iterations(self.parent, "An analysis by theme")
        return {}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        return launch_analysis(
            self.parent, setup, data["top"], data["window"], list(data["claims"])
        )


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = ThemeInputs.of(run)
    return {"top": inputs.top, "window": inputs.window} | claim_values(run)
