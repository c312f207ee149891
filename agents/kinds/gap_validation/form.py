"""The options of a by-gap validation study."""

from typing import Any

from django import forms

from agents.kinds.forms import StudyDraftForm, described_study
from agents.kinds.gap_validation.launch import KIND, launch_by_gap
from agents.kinds.refinement.follow_up.claims import ClaimsForm
from agents.kinds.refinement.follow_up.parent import require_iterations
from agents.models import Run
from agents.runs.forms import AS_MANY_AS_ANY
from agents.runs.launch import Setup
from analysis.design.gap_pairs import PAIRS_EACH


class GapForm(ClaimsForm, StudyDraftForm):
    kind = KIND
    intro = (
        "A check on the agents: do people prefer the text that the panel scored higher? It pairs "
        "texts that the refinement has already written, so it calls no model."
    )

    pairs_each = forms.IntegerField(
        initial=PAIRS_EACH,
        min_value=1,
        max_value=AS_MANY_AS_ANY,
        label="Pairs of each kind",
        help_text="For each claim and KPI: this many with a high gap, and as many with a low one.",
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_iterations(self.parent, "A validation by score gap")
        return {"name": f"Validation by score gap of run {parent.pk}"}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        study = described_study(data, setup.seed)
        chosen = data["pairs_each"], list(data["claims"])
        return launch_by_gap(self.parent, setup, study, self.approve, *chosen)
