"""The safety analysis as a kind of run."""

from django.db.models import Case, F, JSONField, When

from agents.kinds.conditions import study_with_people
from agents.kinds.refinement.follow_up.next_steps import main_step
from agents.kinds.refinement.follow_up.parent import (
    after_refinement_or_alone,
    either,
    offer,
    parent_of,
)
from agents.kinds.safety import document, report, steps
from agents.kinds.safety.by_condition import document as own_document
from agents.kinds.safety.by_condition import report as own_report
from agents.kinds.safety.form import SafetyForm, TopicSafetyForm, cloned_values
from agents.kinds.safety.inputs import SafetyInputs
from agents.kinds.safety.launch import KIND, estimate
from agents.kinds.safety.methods import methods, methods_by_condition
from agents.kinds.simulation import launch as simulation
from agents.models import Run
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, admin_url, button, launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents

ON_TEXTS = "Check the texts' safety"
GROUP_COLUMNS = ("group", "kpi", "metric", "n", "mean", "sd", "flagged")
OWN_GROUP_COLUMNS = (
    *(name for name in GROUP_COLUMNS if name != "kpi"),
    "highest",
    "n_claims",
    "n_common_claims",
    "common_mean",
)
TESTS = (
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
TEST_COLUMNS = ("kpi", "metric", "n_before", "n_after", *TESTS)
OWN_TEST_COLUMNS = ("metric", "condition", "baseline", *TESTS)


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE:
        return []
    if run.parent_id is None:
        texts = admin_url(
            "annotation_counternarrative_changelist", claim__topic__id__exact=run.topic_id
        )
        return [
            *study_with_people(run.topic),
            button("See the topic's texts", texts, "annotation.view_counternarrative"),
        ]
    parent, again = parent_of(run), []
    if not any(SafetyInputs.of(run).classifiers.values()):
        note = "No text was scored. Choose a classifier to compare them."
        again = offer(parent, KIND, "Check safety with a classifier", note=note)
    return [*again, *main_step(parent), *offer(parent, simulation.KIND, "Run the simulation")]


def _stage(contents: TopicContents) -> Stage:
    about = "Classifiers score texts from before and after refinement for harm."
    stage = Stage("Safety", about, runs=contents.runs_of(KIND))
    run = stage.latest_done
    stored = run and run.safety_inputs
    if stored and not any(SafetyInputs.model_validate(stored).classifiers.values()):
        stage.finished = False
        stage.facts.append(f"{run} had no classifier")
    alone = ON_TEXTS, "Classifiers score each condition's texts for harm, with no language model."
    return after_refinement_or_alone(stage, contents, KIND, "Check safety", alone)


def _offers(run: Run) -> list[NextStep]:
    if (run.kind, run.status, run.parent_id) == (simulation.KIND, Run.Status.DONE, None):
        return [launch_button(ON_TEXTS, KIND, topic=run.topic.slug)]
    return offer(run, KIND, "Check safety")


_statistics = either(report.statistics, own_report.statistics)
# A run on a topic's texts always has a classifier, and its inputs can be large.
_stored = Case(When(kind=KIND, parent__isnull=False, then=F("inputs")), output_field=JSONField())
STAGE = StageSpec(110, _stage, annotations={"safety_inputs": _stored})

JOB = Job(
    steps.step,
    steps.progress,
    label="Safety analysis",
    inputs=SafetyInputs,
    roles=(GENERATOR,),
    roles_alone=(),
    anything_left=steps.anything_left,
    keep_paid=steps.keep_paid,
    kept=steps.KEPT,
    estimate=estimate,
    report=either(report.report, own_report.report),
    document=either(document.document, own_document.document),
    findings=either(document.findings, own_document.findings),
    methods=either(methods, methods_by_condition),
    exports={
        "texts": Export(
            "Texts and scores",
            lambda run: report.TEXT_COLUMNS if run.parent_id else own_report.TEXT_COLUMNS,
            either(report.text_rows, own_report.text_rows),
        ),
        "groups": Export(
            "Means",
            lambda run: GROUP_COLUMNS if run.parent_id else OWN_GROUP_COLUMNS,
            lambda run: _statistics(run)["safety_groups"],
        ),
        "tests": Export(
            "Tests",
            lambda run: TEST_COLUMNS if run.parent_id else OWN_TEST_COLUMNS,
            lambda run: _statistics(run)["safety_tests"],
        ),
    },
    next_steps=_next_steps,
    offers=_offers,
    stages=(STAGE,),
    form=TopicSafetyForm,
    follow_up_form=SafetyForm,
    clone=cloned_values,
)
