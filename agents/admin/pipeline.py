"""A topic's pipeline page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.models import Run
from agents.permissions import VIEW_RUN
from agents.pipeline.headlines import Headline, run_headline, study_headline
from agents.pipeline.stages import stages_of
from agents.runs.jobs import JOBS
from agents.runs.stages import VIEW_STUDY
from annotation.admin.pages import Page, show
from annotation.errors import InputError
from annotation.models import Topic
from annotation.studies.life_cycle import is_rehearsal

LISTED = 3


def pipeline(request: HttpRequest, topic: Topic) -> HttpResponse:
    stages = stages_of(topic)
    rows = [
        {
            "stage": stage,
            "runs": [(run, _progress(run)) for run in stage.runs[:LISTED]],
            "actions": [step for step in stage.actions if request.user.has_perms(step.permissions)],
        }
        for stage in stages
    ]
    upcoming = next((stage for stage in stages if stage.is_next), None)
    step = upcoming and upcoming.first_step(request.user, topic)
    context = {"topic": topic, "rows": rows, "upcoming": upcoming, "step": step}
    return show(request, "admin/pages/pipeline.html", topic.name, topic, **context)


def run_results(request: HttpRequest, topic: Topic, run_id: int) -> HttpResponse:
    run = get_object_or_404(topic.runs, pk=run_id, status=Run.Status.DONE)
    context = {"source": run, "headline": run_headline(run), "rehearsal": run.is_rehearsal}
    return render(request, "admin/pages/pipeline_headline.html", context)


def study_results(request: HttpRequest, topic: Topic, study_id: int) -> HttpResponse:
    study = get_object_or_404(topic.studies, pk=study_id)
    try:
        headline = study_headline(study)
    except InputError as error:
        headline = Headline((str(error),))
    context = {"source": study, "headline": headline, "rehearsal": is_rehearsal(study)}
    return render(request, "admin/pages/pipeline_headline.html", context)


def _progress(run: Run) -> tuple[int, int] | None:
    return JOBS[run.kind].progress(run) if run.status in Run.ACTIVE else None


PAGES = [
    Page("<int:pk>/pipeline/", pipeline, "topic_pipeline", "annotation.view_topic"),
    Page("<int:pk>/pipeline/runs/<int:run_id>/", run_results, "topic_run_results", VIEW_RUN),
    Page(
        "<int:pk>/pipeline/studies/<int:study_id>/",
        study_results,
        "topic_study_results",
        VIEW_STUDY,
    ),
]
