"""What the admin's first page shows."""

from typing import Any

from django.http import HttpRequest

from agents.models import Run
from agents.pipeline.contents import contents_of
from agents.pipeline.stages import stages_from
from agents.runs.stages import RUNNING, TopicContents
from annotation.access.rights import ask_a_superuser
from annotation.access.scope import permitted
from annotation.models import Study, Topic
from cnstudy.admin.notices import notices_for

LATEST = 6
MOST_TOPICS = 20


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user = request.user
    studies = permitted(Study.objects.select_related("topic"), user, "annotation.view_study")
    runs = Run.objects.select_related("topic", "parent__parent").defer("inputs", "results")
    topics = permitted(Topic.objects.order_by("-pk"), user, "annotation.view_topic")
    newest = list(topics[: MOST_TOPICS + 1])
    return context | {
        "title": "Home",
        # Not called unless the page needs it.
        "whom_to_ask": ask_a_superuser,
        "notices": notices_for(user),
        # Their annotators' signs need every answer, so each study's load after the page.
        "watched": studies.filter(status__in=(Study.Status.OPEN, Study.Status.PAUSED)),
        "topics": [_progress(held, user) for held in contents_of(newest[:MOST_TOPICS])],
        "more_topics": len(newest) > MOST_TOPICS,
        "studies": studies[:LATEST],
        "runs": permitted(runs, user, "agents.view_run")[:LATEST],
    }


def _progress(held: TopicContents, user: Any) -> dict[str, Any]:
    stages = stages_from(held)
    upcoming = next((stage for stage in stages if stage.is_next), None)
    return {
        "topic": held.topic,
        "running": [stage.title.lower() for stage in stages if stage.state == RUNNING],
        "upcoming": upcoming,
        "step": upcoming and upcoming.first_step(user, held.topic),
    }
