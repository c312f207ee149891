"""Pilot generation as a kind of run."""

from typing import NamedTuple

from django.urls import reverse

from agents.kinds.pilot import steps
from agents.kinds.pilot.form import PilotForm, cloned_values
from agents.kinds.pilot.inputs import PilotInputs
from agents.kinds.pilot.launch import KIND, estimate
from agents.kinds.pilot.report import COLUMNS, document, methods, report, text_rows
from agents.material.starters import RHETORIC
from agents.models import Run
from agents.permissions import ADD_STUDY
from agents.roles.prompts import GENERATOR
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, admin_url, button, launch_button
from agents.runs.stages import Stage, StageSpec, TopicContents
from analysis.phrases import count
from annotation.models import CounterNarrative, Study

Status = CounterNarrative.Status


class _Words(NamedTuple):
    """The titles of the two stages, and what each is for."""

    texts: str
    about_texts: str
    study: str
    about_study: str


WORDS: dict[str, _Words] = {
    Study.Compares.REPLIES: _Words(
        "Texts",
        "Replies of your own, or a model's.",
        "Study of replies",
        "People compare replies, to show which is best.",
    ),
    Study.Compares.TECHNIQUES: _Words(
        "Pilot texts",
        "A reply for each technique and style, or replies of your own.",
        "Pilot study",
        "People compare replies, to show which techniques and styles work.",
    ),
    Study.Compares.SYSTEMS: _Words(
        "Texts",
        "Each system's replies, with its name as their condition.",
        "Study of systems",
        "People compare replies, to show which system is best.",
    ),
}


def _next_steps(run: Run) -> list[NextStep]:
    statuses = set(run.generations.values_list("text__status", flat=True))
    query = f"?topic={run.topic.slug}"
    if Status.PENDING in statuses:
        review = NextStep(
            "Review the texts",
            reverse("admin:review_queue") + query,
            note="Next, read the texts. Annotators see only those that you approve.",
            permissions=["annotation.change_counternarrative"],
        )
        return [review]
    if Status.APPROVED in statuses:
        address = reverse("admin:study_new") + query
        return [NextStep("Create a pilot study", address, permissions=[ADD_STUDY])]
    return []


def _words(contents: TopicContents) -> _Words:
    """By the latest study's question or, before there is one, by the texts."""
    asked = [study.compares for study in contents.studies if study.compares]
    if not contents.studies and contents.conditions > 1:
        return WORDS[Study.Compares.SYSTEMS]
    return WORDS[asked[0] if asked else Study.Compares.TECHNIQUES]


def _texts_stage(contents: TopicContents) -> Stage:
    slug = contents.topic.slug
    approved, pending = contents.texts[Status.APPROVED], contents.texts[Status.PENDING]
    words = _words(contents)
    stage = Stage(
        words.texts,
        words.about_texts,
        [f"{count(approved, 'text')} approved"],
        contents.runs_of(KIND),
        finished=bool(approved),
        awaits_review=bool(pending),
        optional=True,
    )
    if pending:
        stage.facts.append(f"{pending:,} awaiting review")
        queue = admin_url("review_queue", topic=slug)
        stage.actions.append(
            button("Review the texts", queue, "annotation.change_counternarrative")
        )
    upload = admin_url("import_texts", topic=slug)
    return stage.needs(
        "claims",
        bool(contents.claims),
        launch_button("Generate texts", KIND, topic=slug),
        button("Import texts", upload, "annotation.add_counternarrative"),
    )


def _study_stage(contents: TopicContents) -> Stage:
    words = _words(contents)
    studies = [study for study in contents.studies if study.kind != Study.Kind.VALIDATION]
    stage = Stage(words.study, words.about_study, studies=studies, optional=True)
    stage.finished = any(study.status == Study.Status.CLOSED for study in studies)
    new = button("New study", admin_url("study_new", topic=contents.topic.slug), ADD_STUDY)
    return stage.needs("approved texts", bool(contents.texts[Status.APPROVED]), new)


JOB = Job(
    steps.step,
    steps.progress,
    label="Pilot texts",
    inputs=PilotInputs,
    needs=(RHETORIC,),
    roles=(GENERATOR,),
    anything_left=steps.anything_left,
    keep_paid=steps.keep_paid,
    kept="Every text that it has paid for is kept, and goes to the review queue.",
    estimate=estimate,
    report=report,
    document=document,
    methods=methods,
    exports={"texts": Export("Texts", COLUMNS, text_rows)},
    next_steps=_next_steps,
    stages=(StageSpec(20, _texts_stage), StageSpec(30, _study_stage)),
    form=PilotForm,
    clone=cloned_values,
)
