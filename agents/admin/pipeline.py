"""A topic's pipeline page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agents.models import Run
from agents.permissions import VIEW_RUN
from agents.pipeline.headlines import Headline, ask_run_headline, ask_study_headline
from agents.pipeline.stages import stages_of
from agents.runs.jobs import JOBS
from agents.runs.stages import VIEW_STUDY, Stage
from analysis.document import Document
from annotation.admin.downloads import awaiting, waiting_since
from annotation.admin.pages import Page, show
from annotation.errors import InputError
from annotation.models import Study, Task, Topic
from annotation.reports.page.warnings import ranked
from annotation.studies.life_cycle import is_rehearsal

LISTED = 3


def pipeline(request: HttpRequest, topic: Topic) -> HttpResponse:
    stages = stages_of(topic)
    rows = [
        {
            "stage": stage,
            "runs": [(run, _progress(run)) for run in stage.runs[:LISTED]],
            "results": _results(request, topic, stage),
            "actions": [step for step in stage.actions if request.user.has_perms(step.permissions)],
        }
        for stage in stages
    ]
    upcoming = next((stage for stage in stages if stage.is_next), None)
    step = upcoming and upcoming.first_step(request.user, topic)
    # What people found comes before what agents found, and later stages before earlier ones.
    by_weight = sorted(stages, key=lambda stage: bool(stage.judged))[::-1]
    found = [url for stage in by_weight for url in _results(request, topic, stage)[:1]][:LISTED]
    context = {"topic": topic, "rows": rows, "upcoming": upcoming, "step": step, "found": found}
    return show(request, "admin/pages/pipeline.html", topic.name, topic, **context)


def run_results(request: HttpRequest, topic: Topic, run_id: int) -> HttpResponse:
    run = get_object_or_404(topic.runs, pk=run_id, status=Run.Status.DONE)
    page = reverse("admin:run", args=[run.pk])
    since = waiting_since(request)
    return _headline(request, ask_run_headline(run, since), since, run, page, run.is_rehearsal)


def study_results(request: HttpRequest, topic: Topic, study_id: int) -> HttpResponse:
    study = get_object_or_404(topic.studies, pk=study_id)
    since = waiting_since(request)
    try:
        headline = ask_study_headline(study, since)
    except InputError as error:
        headline = Headline((str(error),))
    page = reverse("admin:study_report", args=[study.pk])
    return _headline(request, headline, since, study, page, is_rehearsal(study))


def _headline(
    request: HttpRequest,
    headline: Headline | Task,
    since: float,
    source: Run | Study,
    page: str,
    rehearsal: bool,
) -> HttpResponse:
    if isinstance(headline, Task):
        return render(
            request, "reports/awaited.html", awaiting(request, headline, "summary", since)
        )
    # A badge says each of these.
    badges = ("Rehearsal",) * rehearsal + ("Simulated",) * getattr(source, "simulated", False)
    context = {
        "source": source,
        "page": page,
        "rehearsal": rehearsal,
        "headline": headline,
        "warnings": ranked(Document((), headline.warnings, ()), badges),
    }
    return render(request, "admin/pages/pipeline_headline.html", context)


def _results(request: HttpRequest, topic: Topic, stage: Stage) -> list[str]:
    """The addresses of its headlines."""
    studies = stage.judged[:LISTED] if request.user.has_perm(VIEW_STUDY) else []
    runs = [stage.latest_done] if stage.latest_done and request.user.has_perm(VIEW_RUN) else []
    return [
        reverse(f"admin:topic_{kind}_results", args=[topic.pk, source.pk])
        for kind, sources in (("study", studies), ("run", runs))
        for source in sources
    ]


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
