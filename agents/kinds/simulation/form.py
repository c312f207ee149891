"""The options of a simulation."""

from typing import Any

from django import forms
from unfold.widgets import UnfoldAdminTextInputWidget

from agents.kinds.refinement.follow_up.parent import kpi_names, require_refinement
from agents.kinds.simulation import launch
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND, Design
from agents.models import Panel, Run
from agents.roles.prompts import GENERATOR
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from annotation.models import Claim


class SimulationForm(LaunchForm):
    kind = KIND
    needs_parent = True
    intro = (
        "Personas rate each claim alone, beside texts from a plain prompt, and beside texts from "
        "the refined prompts. A reply that works lowers the claim's rating."
    )
    flags = {
        "panel": Flag("--panel", help="default: the refinement's personas"),
        "claims": Flag("--claim", default=[], help="default: all its claims"),
        "question": Flag(
            "--question",
            per_kpi=True,
            default=[],
            metavar="KPI=WORDING",
            help="what raters are asked about a claim",
        ),
    }

    panel = forms.ModelChoiceField(
        Panel.objects.none(),
        required=False,
        empty_label="The refinement's own personas",
        help_text="Another panel, such as bystanders, is a harder test of the refined texts.",
    )
    claims = forms.ModelMultipleChoiceField(
        Claim.objects.none(), widget=forms.CheckboxSelectMultiple
    )
    texts_each = forms.IntegerField(
        initial=Design.texts_each, min_value=1, max_value=20, label="Texts from each prompt"
    )
    max_characters = forms.IntegerField(
        initial=Design.max_characters,
        min_value=launch.SHORTEST_VANILLA,
        max_value=10_000,
        label="Longest vanilla text",
        help_text="In characters. Refined texts keep their word limit.",
    )

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A simulation")
        claims = self.topic.claims.filter(pk__in=parent.generators.values("claim"))
        self.limit_choices(panel=self.topic.panels.all(), claims=claims)
        names, questions = kpi_names(parent), launch.default_questions(parent)
        self._questions = {f"question_{slug}": slug for slug in questions}
        for name, slug in self._questions.items():
            self.fields[name] = forms.CharField(
                initial=questions[slug], label=names[slug], widget=UnfoldAdminTextInputWidget
            )
        return {"claims": claims, "model": models_by_role(parent)[GENERATOR.name].profile}

    def folded(self) -> dict[str, list[str]]:
        return {"What raters are asked": list(self._questions), **super().folded()}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        questions = {slug: data[name] for name, slug in self._questions.items()}
        sizes = data["texts_each"], data["max_characters"]
        design = Design(data["panel"], list(data["claims"]), *sizes, questions)
        return launch.launch_simulation(self.parent, setup, design)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = SimulationInputs.of(run)
    return {
        "panel": inputs.panel_id,
        "claims": [claim.id for claim in inputs.claims],
        "texts_each": inputs.texts_each,
        "max_characters": inputs.max_characters,
        **{f"question_{slug}": text for slug, text in inputs.questions},
    }
