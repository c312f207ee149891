"""Claim extraction as a kind of run."""

from typing import Any

from django.urls import reverse

from agents.kinds.claims import launch as extraction
from agents.kinds.claims import report
from agents.kinds.claims.drafter import DRAFTER
from agents.kinds.claims.pages import ExtractionForm, review_page
from agents.kinds.forms import SENSITIVE
from agents.models import Run
from agents.runs.jobs import Export, Job, NextStep, launch_url
from annotation.admin.pages import Page

ADD_CLAIM = "annotation.add_claim"


def _next_steps(run: Run) -> list[NextStep]:
    if run.status != Run.Status.DONE or not run.clusters.exists():
        return []
    steps = [
        NextStep(
            "Review the claims",
            reverse("admin:run_claims", args=[run.pk]),
            note="Read each cluster's typical posts, then accept, edit or merge its claim.",
            permissions=[SENSITIVE, ADD_CLAIM],
        )
    ]
    if run.clusters.exclude(claim=None).exists():
        pilot = launch_url("pilot", topic=run.topic.slug)
        steps.append(NextStep("Generate pilot texts", pilot, permissions=["agents.add_run"]))
    return steps


def _clone(run: Run) -> dict[str, Any]:
    options = {name: run.inputs[name] for name in vars(extraction.Options())}
    return options | {"posts": run.inputs["post_set"]}


JOB = Job(
    extraction.step,
    extraction.progress,
    label="Claim extraction",
    roles=(DRAFTER,),
    estimate=extraction.estimate,
    report=report.report,
    document=report.document,
    exports={
        "clusters": Export("Clusters", report.CLUSTER_COLUMNS, report.cluster_rows),
        "posts": Export("Posts by cluster", report.POST_COLUMNS, report.post_rows, sensitive=True),
    },
    next_steps=_next_steps,
    form=ExtractionForm,
    clone=_clone,
    pages=[Page("<int:pk>/claims/", review_page, "run_claims", ADD_CLAIM)],
)
