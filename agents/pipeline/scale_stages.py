"""The stages that belong to no kind of run: rating studies, and experiments."""

from django.urls import reverse

from agents.permissions import ADD_STUDY, VIEW_RUN
from agents.runs.next_steps import NextStep, admin_url, button
from agents.runs.stages import Stage, StageSpec, TopicContents, latest_done
from annotation.allocation.material import APPROVED
from annotation.models import Study


def _ratings(contents: TopicContents) -> Stage:
    about = "People rate single replies on labelled scales."
    stage = Stage("Rating study", about, studies=contents.rating_studies, optional=True, aside=True)
    return _offering(stage, contents, _new("New rating study", contents, Study.Compares.RATINGS))


def _experiment(contents: TopicContents) -> Stage:
    about = "People read each claim alone or with a reply, by chance, to show what changes belief."
    stage = Stage("Experiment", about, studies=contents.experiments, optional=True)
    if simulation := latest_done(contents.runs_of("simulation")):
        page = reverse("admin:run", args=[simulation.pk])
        stage.actions.append(button("Start from the simulation", page, VIEW_RUN, ADD_STUDY))
    return _offering(stage, contents, _new("New experiment", contents, Study.Compares.BELIEF))


def _new(label: str, contents: TopicContents, compares: str) -> NextStep:
    address = admin_url("study_new", topic=contents.topic.slug, compares=compares)
    return button(label, address, ADD_STUDY)


def _offering(stage: Stage, contents: TopicContents, new: NextStep) -> Stage:
    stage.finished = any(study.status == Study.Status.CLOSED for study in stage.studies)
    stage.independent = True
    if contents.texts[APPROVED] or not (stage.actions or stage.studies):
        stage.needs("approved texts", bool(contents.texts[APPROVED]), new)
    return stage


SCALE_STAGES = (StageSpec(33, _ratings), StageSpec(130, _experiment))
