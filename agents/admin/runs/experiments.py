"""The request that drafts an experiment from a run."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from agents.models import Run
from agents.permissions import ADD_STUDY, VIEW_RUN
from agents.runs.jobs import proposal_of
from annotation.access.rights import require
from annotation.admin.pages import Page
from annotation.admin.studies.proposals.pages import to_draft


@require_POST
def from_run(request: HttpRequest, run: Run) -> HttpResponse:
    require(request.user, VIEW_RUN)
    return to_draft(request, lambda: proposal_of(run), reverse("admin:run", args=[run.pk]))


EXPERIMENT_PAGES = [Page("<int:pk>/test-on-people/", from_run, "run_test_on_people", ADD_STUDY)]
