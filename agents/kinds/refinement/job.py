"""Refinement as a kind of run."""

from typing import Any

from django.db.models import Count, Exists, OuterRef

from agents.kinds.refinement import steps
from agents.kinds.refinement.exports import EXPORTS
from agents.kinds.refinement.follow_up.claims import claim_values
from agents.kinds.refinement.follow_up.next_steps import main_step
from agents.kinds.refinement.follow_up.parent import is_race
from agents.kinds.refinement.form import RefinementForm, cloned_values
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.pages import PAGES
from agents.kinds.refinement.presentation.document import findings, refinement_document
from agents.kinds.refinement.presentation.methods import methods
from agents.kinds.refinement.report import report
from agents.kinds.refinement.rounds.erasure import erase_on_landing, erase_on_rejection
from agents.kinds.refinement.rounds.form import RoundForm
from agents.kinds.refinement.rounds.pages import PAGES as ROUND_PAGES
from agents.kinds.refinement.rounds.stage import round_steps, rounds_stage
from agents.kinds.refinement.workload import workload
from agents.material.starters import PANEL, RHETORIC
from agents.models import Generator, Run
from agents.roles.prompts import CHECKER, EVALUATOR, GENERATOR, MANAGER, MEDIATOR, SUMMARISER
from agents.runs.jobs import Job
from agents.runs.next_steps import launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents

RACED = Exists(Generator.objects.filter(run=OuterRef("pk")).exclude(heats=[]))


def _generators(run: Run) -> dict[str, Any]:
    generators = run.generators.select_related("claim", "kpi").order_by("number")
    stalled = {each.item: each for each in run.stalls.all()}
    counted = generators.annotate(iterated=Count("iterations"))
    return {
        "generators": [(each, stalled.get(each.call_name)) for each in counted],
        "is_race": is_race(run),
    }


def _stage(contents: TopicContents) -> Stage:
    about = "Agents rewrite each prompt from a panel's ratings."
    stage = Stage("Refinement", about, runs=contents.runs_of(Run.Kind.REFINEMENT))
    return stage.needs(
        "claims and a panel",
        bool(contents.claims and contents.panels),
        launch_button("New refinement", Run.Kind.REFINEMENT, topic=contents.topic.slug),
    )


JOB = Job(
    steps.step,
    steps.progress,
    label="Refinement",
    inputs=RefinementInputs,
    needs=(RHETORIC, PANEL),
    roles=(GENERATOR, EVALUATOR, SUMMARISER, MEDIATOR, MANAGER, CHECKER),
    anything_left=steps.anything_left,
    keep_paid=steps.keep_paid,
    kept=(
        "Its finished iterations or heats stay in its report, every reply among its calls, and any "
        "texts for a study in that study. No later run can start from it."
    ),
    report=report,
    document=refinement_document,
    estimate=workload,
    findings=findings,
    methods=methods,
    exports=EXPORTS,
    next_steps=lambda run: [*main_step(run), *round_steps(run)],
    stages=(StageSpec(70, _stage, {"raced": RACED}), StageSpec(100, rounds_stage)),
    form=RefinementForm,
    follow_up_form=RoundForm,
    clone=lambda run: cloned_values(run) | claim_values(run),
    pages=PAGES,
    topic_pages=ROUND_PAGES,
    template="admin/pages/run_generators.html",
    context=_generators,
    before_saving=erase_on_landing,
    after_rejecting=erase_on_rejection,
)
