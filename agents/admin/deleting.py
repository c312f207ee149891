"""What runs lose when something that they refer to is deleted."""

from typing import Any

from django.db.models import QuerySet
from django.utils.html import format_html

from agents.models import Run
from agents.runs.jobs import JOBS
from annotation.admin.deleting import LOSSES, loss
from annotation.admin.holds.naming import line_for_each, link_to


def _without_study(runs: QuerySet[Run], user: Any) -> list[str]:
    def line(run: Run) -> str:
        job = JOBS[run.kind]
        return format_html("{} ({}) {}", link_to(run), job.label.lower(), job.without_study)

    return line_for_each(runs, user, line, "The study is also lost to {}.")


LOSSES.update(
    {
        "agents.Cluster.claim": loss("{} of posts will no longer lead to a claim."),
        "agents.Run.created_by": loss("The record of who started {} is erased."),
        "agents.Run.study": _without_study,
        "agents.TemplateVersion.created_by": loss("The record of who edited {} is erased."),
    }
)
