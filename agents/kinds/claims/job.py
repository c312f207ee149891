"""Claim extraction as a kind of run."""

from django.db.models import Exists, OuterRef
from django.urls import reverse

from agents.kinds.claims import launch, report, steps
from agents.kinds.claims.form import ExtractionForm, cloned_values
from agents.kinds.claims.inputs import ExtractionInputs
from agents.kinds.claims.methods import methods
from agents.kinds.claims.pages import review_page
from agents.kinds.claims.review import REVIEWABLE
from agents.kinds.claims.roles import DRAFTER
from agents.kinds.forms import upload_posts_button
from agents.models import Cluster, Run
from agents.permissions import ADD_RUN, SENSITIVE
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, admin_url, button, launch_button, launch_url
from agents.runs.stages import Stage, StageSpec, TopicContents
from analysis.phrases import count
from annotation.admin.pages import Page

ADD_CLAIM = "annotation.add_claim"


def _next_steps(run: Run) -> list[NextStep]:
    if run.status not in REVIEWABLE or not run.clusters.exists():
        return []
    buttons = [
        NextStep(
            "Review the claims",
            reverse("admin:run_claims", args=[run.pk]),
            note="Read each cluster's typical posts, then accept, edit or merge its claim.",
            permissions=[SENSITIVE, ADD_CLAIM],
        )
    ]
    if run.clusters.exclude(claim=None).exists():
        pilot = launch_url("pilot", topic=run.topic.slug)
        buttons.append(NextStep("Generate pilot texts", pilot, permissions=[ADD_RUN]))
    # A cluster with no draft may be left as it is.
    waiting = run.clusters.filter(status=Cluster.Status.UNDECIDED).exclude(wording="")
    return buttons if waiting.exists() else buttons[::-1]


def _stage(contents: TopicContents) -> Stage:
    topic = contents.topic
    stage = Stage(
        "Claims",
        "The statements to answer: extracted from posts, or written by you.",
        [count(contents.claims, "claim")],
        contents.runs_of(launch.KIND),
        finished=bool(contents.claims),
    )
    if (run := stage.latest_done) and run.undecided:
        stage.awaits_review = not run.decided
        review = reverse("admin:run_claims", args=[run.pk])
        stage.actions.append(button("Review the claims", review, SENSITIVE, ADD_CLAIM))
    if contents.post_sets:
        stage.facts.append(count(sum(each.size for each in contents.post_sets), "post"))
        stage.actions.append(
            launch_button("Extract claims", launch.KIND, SENSITIVE, topic=topic.slug)
        )
    stage.actions += [
        button("Import claims", admin_url("import_claims", topic=topic.slug), ADD_CLAIM),
        button("Write a claim", admin_url("annotation_claim_add", topic=topic.pk), ADD_CLAIM),
        upload_posts_button(topic),
    ]
    return stage


_clusters = Cluster.objects.filter(run=OuterRef("pk"))
STAGE = StageSpec(
    10,
    _stage,
    annotations={
        "undecided": Exists(_clusters.filter(status=Cluster.Status.UNDECIDED)),
        "decided": Exists(_clusters.exclude(status=Cluster.Status.UNDECIDED)),
    },
)


JOB = Job(
    steps.step,
    steps.progress,
    label="Claim extraction",
    inputs=ExtractionInputs,
    roles=(DRAFTER,),
    can_spare=lambda run: run.clusters.exclude(draft="").exists(),
    keep_paid=steps.keep_paid,
    kept="Any clusters that it has found are kept for review, with every draft that is paid for.",
    estimate=launch.estimate,
    report=report.report,
    document=report.document,
    methods=methods,
    exports={
        "clusters": Export("Clusters", report.CLUSTER_COLUMNS, report.cluster_rows),
        "posts": Export("Posts by cluster", report.POST_COLUMNS, report.post_rows, sensitive=True),
    },
    next_steps=_next_steps,
    stages=(STAGE,),
    form=ExtractionForm,
    clone=cloned_values,
    pages=[Page("<int:pk>/claims/", review_page, "run_claims", ADD_CLAIM)],
)
