"""The fidelity test as a kind of run."""

from django.urls import reverse

from agents.kinds.fidelity import steps
from agents.kinds.fidelity.document import document, methods
from agents.kinds.fidelity.form import FidelityForm, cloned_values
from agents.kinds.fidelity.inputs import FidelityInputs
from agents.kinds.fidelity.launch import KIND, estimate
from agents.kinds.fidelity.report import ANSWER_COLUMNS, answer_rows, report, side_of_chance
from agents.kinds.fidelity.roles import ATTRIBUTOR
from agents.kinds.refusals import mostly_done
from agents.models import Run
from agents.permissions import ADD_RUN, SENSITIVE
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, launch_button, launch_url
from agents.runs.stages import Stage, StageSpec, TopicContents


def _next_steps(run: Run) -> list[NextStep]:
    panel = run.topic.panels.filter(pk=FidelityInputs.of(run).panel_id).first()
    if run.status != Run.Status.DONE or panel is None:
        return []
    url = launch_url(Run.Kind.REFINEMENT, topic=run.topic.slug, panel=panel.pk)
    refine = NextStep("Refine with this panel", url, permissions=[ADD_RUN])
    if run.is_rehearsal or side_of_chance(*report(run)["fidelity"]) == 1:
        return [refine]
    read = NextStep(
        "Read the personas",
        reverse("admin:agents_panel_change", args=[panel.pk]),
        note="The panel is not shown to beat chance. Read its personas before you rely on it.",
        permissions=[SENSITIVE, "agents.view_panel"],
    )
    return [read, refine]


def _stage(contents: TopicContents) -> Stage:
    about = "Whether each persona knows its author's held-out posts."
    stage = Stage("Fidelity", about, runs=contents.runs_of(KIND), optional=True)
    return stage.needs(
        "a panel with held-out posts",
        any(panel.testable for panel in contents.panels),
        launch_button("Test fidelity", KIND, SENSITIVE, topic=contents.topic.slug),
    )


JOB = Job(
    steps.step,
    steps.progress,
    label="Fidelity test",
    inputs=FidelityInputs,
    roles=(ATTRIBUTOR,),
    anything_left=lambda run: bool(steps.seats_in(run)),
    can_spare=mostly_done,
    estimate=estimate,
    report=report,
    document=document,
    methods=methods,
    exports={"answers": Export("Answers", ANSWER_COLUMNS, answer_rows)},
    next_steps=_next_steps,
    stages=(StageSpec(50, _stage),),
    form=FidelityForm,
    clone=cloned_values,
)
