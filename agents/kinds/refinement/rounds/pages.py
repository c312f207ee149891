"""A topic's win rates, round by round."""

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

from agents.kinds.refinement.rounds.win_rates import file_columns, win_rate_document, win_rates
from agents.permissions import VIEW_STUDY
from annotation.admin.downloads import table_download
from annotation.admin.pages import Page, show
from annotation.models import Topic


def rounds(request: HttpRequest, topic: Topic) -> HttpResponse:
    rows = win_rates(topic)
    context = {"topic": topic, "document": win_rate_document(topic, rows) if rows else None}
    return show(request, "admin/pages/rounds.html", f"Rounds: {topic}", topic, **context)


def rounds_file(request: HttpRequest, topic: Topic) -> HttpResponseBase:
    rows = win_rates(topic)
    return table_download(request, f"{topic.slug}-rounds", file_columns(rows), rows)


PAGES = [
    Page("<int:pk>/rounds/", rounds, "topic_rounds", VIEW_STUDY),
    Page("<int:pk>/rounds.csv", rounds_file, "topic_rounds_file", VIEW_STUDY),
]
