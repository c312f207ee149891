"""The options of a simulation."""

from collections.abc import Mapping
from typing import Any, ClassVar

from django import forms
from unfold.widgets import UnfoldAdminTextInputWidget

from agents.kinds.forms import ConditionsForm, selection_values
from agents.kinds.readers import distinct_names, quality_of
from agents.kinds.refinement.follow_up.claims import ClaimsForm
from agents.kinds.refinement.follow_up.parent import kpi_names, require_refinement
from agents.kinds.refinement.inputs import MOST_TEXTS_EACH
from agents.kinds.simulation import launch
from agents.kinds.simulation.by_condition.launch import Choice, launch_on_texts
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND, Design
from agents.kinds.simulation.roles import VANILLA_CHARACTERS, default_question
from agents.material.starters import PANEL
from agents.models import Panel, Run
from agents.roles.prompts import GENERATOR
from agents.runs.forms import Flag, LaunchForm
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from annotation.errors import InputError
from annotation.models import Kpi


class QuestionsForm(LaunchForm):
    """With a field for each KPI's question."""

    kind = KIND
    flags: ClassVar[Mapping[str, Flag | None]] = {
        "panel": Flag("--panel", help="default: the topic's first, or the refinement's personas"),
        "question": Flag(
            "--question",
            per_kpi=True,
            default=[],
            metavar="KPI=WORDING",
            help="what raters are asked about a claim",
        ),
    }

    def add_questions(self, names: dict[str, str], questions: dict[str, str]) -> None:
        self._questions = {f"question_{slug}": slug for slug in questions}
        for name, slug in self._questions.items():
            self.fields[name] = forms.CharField(
                initial=questions[slug], label=names[slug], widget=UnfoldAdminTextInputWidget
            )

    def questions(self) -> dict[str, str]:
        return {slug: self.cleaned_data[name] for name, slug in self._questions.items()}

    def folded(self) -> dict[str, list[str]]:
        return {"What raters are asked": list(self._questions), **super().folded()}


class TopicSimulationForm(QuestionsForm, ConditionsForm):
    shows_claims = True
    needs = (PANEL,)
    intro = (
        "Simulated readers, played by a model, rate each claim alone and beside each approved "
        "text. A condition whose replies work lowers the claims' ratings."
    )
    flags = {"kpis": Flag("--kpi", help="default: all")}

    panel = forms.ModelChoiceField(Panel.objects.none(), empty_label=None)
    kpis = forms.ModelMultipleChoiceField(
        Kpi.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        label="KPIs",
        help_text="Each is asked of the claim, in a call of its own.",
        error_messages={"required": "Tick at least one."},
    )
    field_order = ["model", "panel", "conditions", "kpis", "claims"]

    def prepare(self) -> dict[str, Any]:
        initial, kpis = super().prepare(), self.topic.kpis.all()
        if not (panels := self.topic.panels.filter(personas__isnull=False).distinct()):
            raise InputError(
                f"A simulation needs a panel of personas, and {self.topic} has none. Add one on "
                f"its pipeline page, or with: cnstudy add_starters --topic {self.topic.slug}"
            )
        self.limit_choices(panel=panels, kpis=kpis)
        questions = {kpi.slug: default_question(kpi.slug, kpi.name) for kpi in kpis}
        self.add_questions(distinct_names(list(map(quality_of, kpis))), questions)
        return {**initial, "kpis": kpis}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        chosen = data["conditions"], list(data["claims"]), list(data["kpis"])
        return launch_on_texts(data["panel"], setup, Choice(*chosen, self.questions()))


class SimulationForm(QuestionsForm, ClaimsForm):
    intro = (
        "Personas rate each claim alone, beside texts from a plain prompt, and beside texts from "
        "the refined prompts. A reply that works lowers the claim's rating. Both kinds of text "
        "have the refinement's checks, and one that fails them is not shown."
    )

    flags = {"max_characters": Flag("--max-characters", prefilled=True)}

    panel = forms.ModelChoiceField(
        Panel.objects.none(),
        required=False,
        empty_label="The refinement's own personas",
        help_text="Another panel, such as bystanders, is a harder test of the refined texts.",
    )
    texts_each = forms.IntegerField(
        initial=Design.texts_each,
        min_value=1,
        max_value=MOST_TEXTS_EACH,
        label="Texts from each prompt",
    )
    max_characters = forms.IntegerField(
        initial=VANILLA_CHARACTERS,
        min_value=1,
        max_value=1_000_000,
        label="Longest vanilla text",
        help_text="In characters, and by default fewer in a script without spaces. Refined "
        "texts keep their word limit.",
    )

    field_order = ["model", "panel", "claims"]

    def prepare(self) -> dict[str, Any]:
        parent = require_refinement(self.parent, "A simulation")
        self.limit_choices(panel=self.topic.panels.all())
        self.add_questions(kpi_names(parent), launch.default_questions(parent))
        _, usual = launch.vanilla_lengths(parent)
        model = models_by_role(parent)[GENERATOR.name].profile
        return {"model": model, "max_characters": usual}

    def create(self, setup: Setup) -> Run:
        data = self.cleaned_data
        sizes = data["texts_each"], data["max_characters"]
        design = Design(data["panel"], list(data["claims"]), *sizes, self.questions())
        return launch.launch_simulation(self.parent, setup, design)


def cloned_values(run: Run) -> dict[str, Any]:
    inputs = SimulationInputs.of(run)
    values = {"panel": inputs.panel_id} | {f"question_{k}": text for k, text in inputs.questions}
    if inputs.selection:
        kpis = run.topic.kpis.filter(slug__in=inputs.kpi_names)
        return {**values, **selection_values(inputs.selection), "kpis": kpis}
    return {
        **values,
        "claims": [claim.id for claim in inputs.claims],
        "texts_each": inputs.texts_each,
        "max_characters": inputs.max_characters,
    }
