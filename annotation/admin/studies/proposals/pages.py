"""The request that drafts an experiment from an earlier result, and a leaderboard's button."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation.access.rights import require
from annotation.admin.actions import Action
from annotation.admin.pages import Page
from annotation.errors import InputError
from annotation.models import Study
from annotation.reports.proposals.leaderboard import propose_from_study
from annotation.reports.store import Stored
from annotation.studies.scales.proposals import LABEL, Proposal, draft_experiment

ADD = "annotation.add_study"


def to_draft(request: HttpRequest, propose: Callable[[], Proposal], back: str) -> HttpResponse:
    try:
        drafted = draft_experiment(propose())
    except InputError as error:
        messages.error(request, str(error))
        return redirect(back)
    if drafted.is_new:
        messages.success(request, "The experiment is drafted. Nobody sees it until you open it.")
    if drafted.notes:
        messages.info(request, " ".join(drafted.notes))
    return redirect("admin:study", drafted.study.pk)


def leaderboard_actions(study: Study, stored: Stored) -> list[Action]:
    """For a report's page."""
    # Texts that are known only by id cannot be shown.
    if not (len(stored.report.tables.get("leaderboard", ())) and stored.context.wording):
        return []
    return [Action(LABEL, reverse("admin:study_test_on_people", args=[study.pk]), [ADD], post=True)]


@require_POST
def from_leaderboard(request: HttpRequest, study: Study) -> HttpResponse:
    require(request.user, "annotation.view_study")
    back = reverse("admin:study_report", args=[study.pk])
    return to_draft(request, lambda: propose_from_study(study), back)


PAGES = [Page("<int:pk>/test-on-people/", from_leaderboard, "study_test_on_people", ADD)]
