"""The annotator's pages.

The token in the address is the credential. There is no cookie for another site to ride on, so
CSRF checks would add nothing, and there is no login to expire halfway through a study.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods
from django_htmx.middleware import HtmxDetails

from annotation import judging
from annotation.forms import PairForm
from annotation.models import Assignment, Participant, Study

PageView = Callable[[HttpRequest, Participant], HttpResponse]
CONTENT_POLICY = "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"


def participant_page(view: PageView) -> Callable[[HttpRequest, str], HttpResponse]:
    @csrf_exempt
    @never_cache
    @require_http_methods(["GET", "HEAD", "POST"])
    @wraps(view)
    def by_token(request: HttpRequest, token: str) -> HttpResponse:
        participant = Participant.objects.select_related("study").filter(token=token).first()
        if participant is None:
            response = _page(request, None, "unknown", status=404)
        elif participant.withdrawn_at:
            response = _page(request, participant, "withdrawn")
        else:
            response = view(request, participant)
        response["Content-Security-Policy"] = CONTENT_POLICY
        response["Referrer-Policy"] = "no-referrer"
        return response

    return by_token


@participant_page
def judge(request: HttpRequest, participant: Participant) -> HttpResponse:
    posted = request.method == "POST"
    if participant.study.status != Study.Status.OPEN:
        return _page(request, participant, "closed", {"not_saved": "assignment" in request.POST})
    if posted and request.POST.get("consent") == "yes":
        judging.give_consent(participant)
    elif posted and participant.consented_at and (refusal := _save_pair(request, participant)):
        return refusal
    if posted and not HtmxDetails(request):
        return _back_to_judging(participant)
    return _current_page(request, participant)


@participant_page
def withdraw(request: HttpRequest, participant: Participant) -> HttpResponse:
    if participant.consented_at is None:
        return _back_to_judging(participant)
    if request.method == "POST":
        judging.withdraw(participant)
        return _back_to_judging(participant)
    return _page(request, participant, "withdraw")


def _save_pair(request: HttpRequest, participant: Participant) -> HttpResponse | None:
    """Save the posted answers, or return the page that says why they were not saved."""
    posted_id = request.POST.get("assignment", "")
    assignment = None
    if posted_id.isdecimal() and len(posted_id) < 19:
        assignment = judging.assignments_to_show(participant).filter(pk=int(posted_id)).first()
    if assignment is None:
        return _page(request, participant, "stale", status=422)
    if assignment.done:
        return None
    form = PairForm(judging.questions_for(participant.study, assignment), request.POST)
    if not form.is_valid():
        return _pair_page(request, participant, assignment, form, status=422)
    judging.record_choices(assignment, form.sides(), form.seconds())
    return None


def _current_page(request: HttpRequest, participant: Participant) -> HttpResponse:
    if participant.consented_at is None:
        return _page(request, participant, "consent", {"total": participant.assignments.count()})
    assignment = judging.next_assignment(participant)
    if assignment is None:
        claims = judging.corrected_claims(participant)
        return _page(request, participant, "finished", {"claims": claims})
    form = PairForm(judging.questions_for(participant.study, assignment))
    return _pair_page(request, participant, assignment, form)


def _pair_page(
    request: HttpRequest,
    participant: Participant,
    assignment: Assignment,
    form: PairForm,
    status: int = 200,
) -> HttpResponse:
    context = {
        "assignment": assignment,
        "form": form,
        "done": participant.assignments.filter(done=True).count(),
        "total": participant.assignments.count(),
    }
    return _page(request, participant, "pair", context, status)


def _page(
    request: HttpRequest,
    participant: Participant | None,
    name: str,
    context: dict[str, Any] | None = None,
    status: int = 200,
) -> HttpResponse:
    frame = "judging/fragment.html" if HtmxDetails(request) else "judging/page.html"
    context = {"frame": frame, "participant": participant, **(context or {})}
    return render(request, f"judging/{name}.html", context, status=status)


def _back_to_judging(participant: Participant) -> HttpResponse:
    return HttpResponseRedirect(reverse("judge", args=[participant.token]), status=303)
