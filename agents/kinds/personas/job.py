"""Building a panel from posts, as a kind of run."""

from django.urls import reverse

from agents.kinds.fidelity import launch as fidelity
from agents.kinds.forms import upload_posts_button
from agents.kinds.personas import steps
from agents.kinds.personas.form import BuildingForm, cloned_values
from agents.kinds.personas.inputs import BuildingInputs
from agents.kinds.personas.launch import KIND, built_panel, estimate
from agents.kinds.personas.report import (
    POST_KINDS,
    document,
    methods,
    post_counts,
    report,
    summaries,
)
from agents.kinds.personas.roles import PROFILER
from agents.kinds.refusals import mostly_done
from agents.models import Run
from agents.permissions import ADD_RUN, SENSITIVE
from agents.runs.jobs import Export, Job
from agents.runs.next_steps import NextStep, admin_url, button, launch_button, launch_url
from agents.runs.stages import Stage, StageSpec, TopicContents
from analysis.phrases import count


def _next_steps(run: Run) -> list[NextStep]:
    if (panel := built_panel(run)) is None:
        return []
    read = NextStep(
        "Read the personas",
        reverse("admin:agents_panel_change", args=[panel.pk]),
        permissions=[SENSITIVE, "agents.view_panel"],
    )
    if not BuildingInputs.of(run).sizes.held_out:
        return [read]
    test = NextStep(
        "Test fidelity",
        launch_url(fidelity.KIND, topic=run.topic.slug, panel=panel.pk),
        note="Next, test whether each persona knows its author's held-out posts.",
        permissions=[SENSITIVE, ADD_RUN],
    )
    return [test, read]


def _stage(contents: TopicContents) -> Stage:
    topic, panels = contents.topic, contents.panels
    stage = Stage(
        "Personas",
        "The simulated readers who rate replies: built from posts, or written by you.",
        [f"{panel}: {count(panel.size, 'persona')}" for panel in panels],
        contents.runs_of(KIND),
        finished=bool(panels),
    )
    permissions = BuildingForm.permissions
    if has_authors := any(each.authors for each in contents.post_sets):
        stage.actions.append(launch_button("Build a panel", KIND, *permissions, topic=topic.slug))
    if not panels:
        starters = reverse("admin:topic_starters", args=[topic.pk])
        stage.actions.append(
            button("Add a starter panel", starters, *permissions, "annotation.change_topic")
        )
    if not has_authors:
        stage.actions.append(upload_posts_button(topic))
    stage.actions += [
        button("Write a panel", admin_url("agents_panel_add", topic=topic.pk), *permissions),
        button("Import personas", admin_url("import_personas", topic=topic.slug), *permissions),
    ]
    return stage


JOB = Job(
    steps.step,
    steps.progress,
    label="Persona building",
    inputs=BuildingInputs,
    roles=(PROFILER,),
    anything_left=steps.anything_left,
    can_spare=mostly_done,
    keep_paid=steps.keep_paid,
    kept="It builds no panel. Every summary that it has paid for is kept, to download.",
    estimate=estimate,
    report=report,
    document=document,
    methods=methods,
    exports={
        "personas": Export("Post counts", ("persona", *POST_KINDS), post_counts),
        "summaries": Export("Summaries", ("persona", "summary"), summaries, sensitive=True),
    },
    next_steps=_next_steps,
    stages=(StageSpec(40, _stage),),
    form=BuildingForm,
    clone=cloned_values,
)
