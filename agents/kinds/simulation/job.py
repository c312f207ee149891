"""The simulation as a kind of run."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST
from unfold.widgets import UnfoldAdminTextInputWidget

from agents.kinds.refinement.follow_up.generators import kpi_names, offer, require_refinement
from agents.kinds.simulation import launch, report, steps
from agents.kinds.simulation.comparison import draft_comparison
from agents.kinds.simulation.launch import KIND, Design
from agents.kinds.simulation.roles import RATER, VANILLA
from agents.models import Panel, Run
from agents.roles.prompts import GENERATOR
from agents.runs.forms import LaunchForm
from agents.runs.jobs import Export, Job, NextStep
from agents.runs.launch import Setup
from agents.runs.snapshot.role_models import models_by_role
from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Claim, Study
from annotation.studies.life_cycle import unused_slug

ADD_STUDY = "annotation.add_study"
CONDITION_COLUMNS = ("condition", "kpi", "n", "mean", "sd")
DIFFERENCE_COLUMNS = (
    *("kpi", "condition", "baseline", "n_personas", "n_claims"),
    *("difference", "low", "high", "p", "p_holm", "dunn_p"),
)


class SimulationForm(LaunchForm):
    kind = KIND
    needs_parent = True
    intro = (
        "Personas rate each claim alone, beside texts from a plain prompt, and beside texts from "
        "the refined prompts. A reply that works lowers the claim's rating."
    )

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


@require_POST
@transaction.atomic
def compare(request: HttpRequest, run: Run) -> HttpResponse:
    # A second click must not make a second study.
    if study_id := Run.objects.select_for_update().get(pk=run.pk).study_id:
        return redirect("admin:study", study_id)
    name = f"Vanilla against refined, run {run.pk}"
    study = Study(name=name, slug=unused_slug(name), allocation=Study.Allocation.OVERLAP)
    try:
        draft_comparison(run, study)
    except InputError as error:
        messages.error(request, str(error))
        return redirect("admin:run", run.pk)
    return redirect("admin:study", study.pk)


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE or run.study_id:
        return []
    step = NextStep(
        "Draft a vanilla-against-refined study",
        reverse("admin:run_compare", args=[run.pk]),
        note="Next, let people compare these same texts. Drafting the study calls no model.",
        post=True,
        permissions=[ADD_STUDY],
    )
    return [step]


def _clone(run: Run) -> dict[str, Any]:
    inputs = run.inputs
    return {
        "panel": inputs["panel_id"],
        "claims": [claim["id"] for claim in inputs["claims"]],
        **{name: inputs[name] for name in ("texts_each", "max_characters")},
        **{f"question_{slug}": text for slug, text in inputs["questions"]},
    }


JOB = Job(
    steps.step,
    steps.progress,
    label="Simulation",
    roles=(GENERATOR, VANILLA, RATER),
    estimate=launch.estimate,
    report=report.report,
    document=report.document,
    exports={
        "ratings": Export("Ratings", report.RATING_COLUMNS, report.rating_rows),
        "texts": Export("Texts", report.TEXT_COLUMNS, report.text_rows),
        "conditions": Export(
            "Means", CONDITION_COLUMNS, lambda run: report.statistics(run)["conditions"]
        ),
        "differences": Export(
            "Differences", DIFFERENCE_COLUMNS, lambda run: report.statistics(run)["differences"]
        ),
    },
    next_steps=_next_steps,
    offers=lambda run: offer(run, KIND, "Run the simulation"),
    form=SimulationForm,
    clone=_clone,
    pages=[Page("<int:pk>/compare/", compare, "run_compare", ADD_STUDY)],
)
