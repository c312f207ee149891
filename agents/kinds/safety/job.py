"""The safety analysis as a kind of run."""

from django.db.models import Case, F, JSONField, When

from agents.kinds.refinement.follow_up.next_steps import main_step
from agents.kinds.refinement.follow_up.parent import after_refinement, offer, parent_of
from agents.kinds.safety import document, report, steps
from agents.kinds.safety.form import SafetyForm, cloned_values
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import KIND, estimate
from agents.kinds.safety.methods import methods
from agents.kinds.simulation import launch as simulation
from agents.models import Run
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep
from agents.runs.stages import Stage, StageSpec, TopicContents

GROUP_COLUMNS = ("group", "kpi", "metric", "n", "mean", "sd", "flagged")
TEST_COLUMNS = (
    "kpi",
    "metric",
    "n_before",
    "n_after",
    "u",
    "share_higher",
    "p",
    "p_holm",
    "n_claims",
    "difference",
    "low",
    "high",
    "clustered_p",
    "clustered_p_holm",
)


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    parent, again = parent_of(run), []
    if not any(SafetyInputs.of(run).classifiers.values()):
        note = "No text was scored. Choose a classifier to compare them."
        again = offer(parent, KIND, "Check safety with a classifier", note=note)
    return [*again, *main_step(parent), *offer(parent, simulation.KIND, "Run the simulation")]


def _stage(contents: TopicContents) -> Stage:
    about = "Classifiers score texts from before and after refinement for harm."
    stage = Stage("Safety", about, runs=contents.runs_of(KIND))
    run = stage.latest_done
    if run and not any(SafetyInputs.model_validate(run.safety_inputs).classifiers.values()):
        stage.finished = False
        stage.facts.append(f"{run} had no classifier")
    return after_refinement(stage, contents, {"Check safety": KIND})


_stored = Case(When(kind=KIND, then=F("inputs")), output_field=JSONField())
STAGE = StageSpec(110, _stage, annotations={"safety_inputs": _stored})

JOB = Job(
    steps.step,
    steps.progress,
    label="Safety analysis",
    inputs=SafetyInputs,
    roles=(GENERATOR,),
    estimate=estimate,
    report=report.report,
    document=document.document,
    findings=document.findings,
    methods=methods,
    exports={
        "texts": Export("Texts and scores", report.TEXT_COLUMNS, report.text_rows),
        "groups": Export(
            "Means", GROUP_COLUMNS, lambda run: report.statistics(run)["safety_groups"]
        ),
        "tests": Export("Tests", TEST_COLUMNS, lambda run: report.statistics(run)["safety_tests"]),
    },
    next_steps=_next_steps,
    offers=lambda run: offer(run, KIND, "Check safety"),
    stages=(STAGE,),
    form=SafetyForm,
    clone=cloned_values,
)
