"""Checking texts that exist already, as a kind of run."""

from django.urls import reverse

from agents.kinds.checks.form import TextChecksForm, cloned_values
from agents.kinds.checks.inputs import TextChecksInputs
from agents.kinds.checks.launch import KIND, estimate
from agents.kinds.checks.report import COLUMNS, document, methods, report, text_rows
from agents.kinds.checks.steps import anything_left, keep_paid, progress, step
from agents.kinds.pilot import launch as pilot
from agents.kinds.pilot.inputs import PilotInputs
from agents.models import Run
from agents.roles.prompts import CHECKER
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, admin_url, button, launch_button
from annotation.models import Study


def _next_steps(run: Run) -> list[NextStep]:
    drafts = run.topic.studies.filter(status=Study.Status.DRAFT)
    study = drafts.filter(pk=TextChecksInputs.of(run).study or 0).first()
    address = admin_url("review_queue", topic=run.topic.slug)
    if study and study.drafted_texts.exists():
        address = reverse("admin:study_review", args=[study.pk])
    return [button("Review the texts", address, "annotation.change_counternarrative")]


def _offers(run: Run) -> list[NextStep]:
    if (run.kind, run.status) != (pilot.KIND, Run.Status.DONE):
        return []
    if not PilotInputs.of(run).writer_sources:
        return []
    return [launch_button("Check the texts", KIND, topic=run.topic.slug)]


JOB = Job(
    step,
    progress,
    label="Text checks",
    inputs=TextChecksInputs,
    roles=(CHECKER,),
    anything_left=anything_left,
    # Such a text is marked as unchecked, and so fails.
    can_spare=lambda run: True,
    keep_paid=keep_paid,
    kept="Its marks so far are kept, with every check of facts that it has paid for.",
    estimate=estimate,
    report=report,
    document=document,
    methods=methods,
    exports={"texts": Export("Texts and marks", COLUMNS, text_rows)},
    next_steps=_next_steps,
    offers=_offers,
    form=TextChecksForm,
    clone=cloned_values,
)
