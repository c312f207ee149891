"""The simulation as a kind of run."""

from collections.abc import Callable, Sequence

from django.urls import reverse

from agents.kinds.conditions import study_with_people
from agents.kinds.refinement.follow_up.parent import after_refinement_or_alone, either, offer
from agents.kinds.simulation import document, launch, report, steps
from agents.kinds.simulation.by_condition import document as own_document
from agents.kinds.simulation.by_condition import launch as own_launch
from agents.kinds.simulation.by_condition import report as own_report
from agents.kinds.simulation.form import SimulationForm, TopicSimulationForm, cloned_values
from agents.kinds.simulation.inputs import SimulationInputs
from agents.kinds.simulation.launch import KIND
from agents.kinds.simulation.methods import methods, methods_by_condition
from agents.kinds.simulation.roles import RATER, VANILLA
from agents.kinds.simulation.study import experiment
from agents.kinds.simulation.study.pages import compare
from agents.models import Run
from agents.permissions import ADD_STUDY
from agents.roles.prompts import CHECKER, GENERATOR
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, experiment_button, launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents
from annotation.admin.pages import Page
from annotation.tables.writing import Rows

ON_TEXTS = "Simulate readers of the texts"
CONDITION_COLUMNS = ("condition", "kpi", "n", "mean", "sd")
ARM_COLUMNS = (*CONDITION_COLUMNS, "n_claims", "n_common_claims", "common_mean")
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
    if run.status != Run.Status.DONE or not run.claim_ratings.exists():
        return []
    note = "These readers were simulated. Next, measure what the same texts do to people."
    steps = [experiment_button(run, experiment.source_of(run), note)]
    if run.parent_id is None:
        return [*steps, *study_with_people(run.topic)]
    if not run.study_id:
        url = reverse("admin:run_compare", args=[run.pk])
        label = "Draft a vanilla-against-refined study"
        steps.append(NextStep(label, url, post=True, permissions=[ADD_STUDY]))
    return steps


def _stage(contents: TopicContents) -> Stage:
    about = "Personas rate each claim alone, beside vanilla texts, and beside refined ones."
    stage = Stage("Simulation", about, runs=contents.runs_of(KIND))
    alone = ON_TEXTS, "Simulated readers rate each claim alone, and beside each condition's texts."
    return after_refinement_or_alone(stage, contents, KIND, "Run the simulation", alone)


def _offers(run: Run) -> list[NextStep]:
    if (run.kind, run.status, run.parent_id) == ("safety", Run.Status.DONE, None):
        return [launch_button(ON_TEXTS, KIND, topic=run.topic.slug)]
    return offer(run, KIND, "Run the simulation")


def _export(
    label: str, after: Sequence[str], alone: Sequence[str], rows: Callable[[Run], Rows]
) -> Export:
    """Once it is saved, only the file itself can say that no person gave these ratings."""
    return Export(
        label,
        lambda run: after if run.parent_id else (*alone, "readers"),
        either(rows, lambda run: ({**row, "readers": "simulated"} for row in rows(run))),
    )


_statistics = either(report.statistics, own_report.statistics)


JOB = Job(
    steps.step,
    steps.progress,
    label="Simulation",
    inputs=SimulationInputs,
    roles=(GENERATOR, VANILLA, CHECKER, RATER),
    roles_alone=(RATER,),
    anything_left=steps.anything_left,
    keep_paid=steps.keep_paid,
    kept=steps.KEPT,
    estimate=either(launch.estimate, own_launch.estimate),
    report=either(report.report, own_report.report),
    document=either(document.document, own_document.document),
    findings=either(document.findings, own_document.findings),
    methods=either(methods, methods_by_condition),
    exports={
        "ratings": _export(
            "Ratings",
            report.RATING_COLUMNS,
            own_report.RATING_COLUMNS,
            either(report.rating_rows, own_report.rating_rows),
        ),
        "texts": Export(
            "Texts",
            lambda run: report.TEXT_COLUMNS if run.parent_id else own_report.TEXT_COLUMNS,
            either(report.text_rows, own_report.text_rows),
        ),
        "conditions": _export(
            "Means", CONDITION_COLUMNS, ARM_COLUMNS, lambda run: _statistics(run)["conditions"]
        ),
        "differences": _export(
            "Differences",
            DIFFERENCE_COLUMNS,
            DIFFERENCE_COLUMNS,
            lambda run: _statistics(run)["differences"],
        ),
    },
    next_steps=_next_steps,
    offers=_offers,
    propose=experiment.propose,
    stages=(StageSpec(120, _stage),),
    form=TopicSimulationForm,
    follow_up_form=SimulationForm,
    clone=cloned_values,
    pages=[Page("<int:pk>/compare/", compare, "run_compare", ADD_STUDY)],
)
