"""The simulation as a kind of run."""

from django.urls import reverse

from agents.kinds.refinement.follow_up.parent import after_refinement, offer
from agents.kinds.simulation import document, launch, report, steps
from agents.kinds.simulation.form import SimulationForm, cloned_values
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND
from agents.kinds.simulation.methods import methods
from agents.kinds.simulation.pages import compare
from agents.kinds.simulation.roles import RATER, VANILLA
from agents.models import Run
from agents.permissions import ADD_STUDY
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep
from agents.runs.stages import Stage, StageSpec, TopicContents
from annotation.admin.pages import Page

CONDITION_COLUMNS = ("condition", "kpi", "n", "mean", "sd")
DIFFERENCE_COLUMNS = (
    "kpi",
    "condition",
    "baseline",
    "n_personas",
    "n_claims",
    "difference",
    "low",
    "high",
    "p",
    "p_holm",
    "dunn_p",
)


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


def _stage(contents: TopicContents) -> Stage:
    about = "Personas rate each claim alone, beside vanilla texts, and beside refined ones."
    stage = Stage("Simulation", about, runs=contents.runs_of(KIND))
    return after_refinement(stage, contents, {"Run the simulation": KIND})


JOB = Job(
    steps.step,
    steps.progress,
    label="Simulation",
    inputs=SimulationInputs,
    roles=(GENERATOR, VANILLA, RATER),
    estimate=launch.estimate,
    report=report.report,
    document=document.document,
    findings=document.findings,
    methods=methods,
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
    stages=(StageSpec(120, _stage),),
    form=SimulationForm,
    clone=cloned_values,
    pages=[Page("<int:pk>/compare/", compare, "run_compare", ADD_STUDY)],
)
