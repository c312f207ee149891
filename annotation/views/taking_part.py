"""What someone's own link does."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.judging import codes, flow, queue_sql
from annotation.judging.scales import leaving
from annotation.judging.scales.allotting import is_allotted
from annotation.models import Participant, RetiredLink
from annotation.views import steps
from annotation.views.screens import Screen, annotator_page, see_other
from annotation.views.steps.pairs import undo_page
from annotation.views.steps.step import ANSWERED


@annotator_page
def judge(request: HttpRequest, token: str) -> HttpResponse:
    participant = queue_sql.holder(token)
    if participant is None:
        return _unknown_link(request, token)
    screen = _screen(request, participant)
    if participant.withdrawn_at:
        return steps.current_page(screen, participant)
    if request.method != "POST":
        note = request.GET.get("note", "")
        if "undo" in request.GET and not participant.study.uses_scales:
            result = undo_page(screen, participant)
            if isinstance(result, HttpResponse):
                return result
            note = result
        return steps.current_page(screen, participant, "" if note == "saved" else note)
    result = steps.accept(screen, participant)
    if isinstance(result, HttpResponse):
        return result
    # A redirect would drop the draft.
    if screen.partial or request.POST.get("draft"):
        return steps.current_page(screen, participant, result)
    return see_other(screen.here if result in ("", "saved") else f"{screen.here}?note={result}")


@annotator_page
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    participant = queue_sql.holder(token)
    if participant is None:
        return _unknown_link(request, token)
    screen = _screen(request, participant)
    if participant.consented_at is None or participant.withdrawn_at:
        return see_other(screen.here)
    if request.method == "POST":
        if "stop" in request.POST:
            leaving.stop(participant)
        else:
            flow.withdraw(participant)
        return see_other(screen.here)
    has_code = bool(codes.earned(participant))
    return screen.show("withdraw", has_code=has_code, can_stop=leaving.can_stop(participant))


def revoked_page(request: HttpRequest, participant: Participant) -> HttpResponse | None:
    """Whoever may have been shown a claim on scales is still owed its correction."""
    if not (participant.study.uses_scales and is_allotted(participant)):
        return None
    # Or a new link would let them go on after reading it.
    leaving.stop(participant)
    context = {"consented": True, "claims": flow.corrected_claims(participant)}
    screen = Screen(request, participant.study)
    return screen.show("unknown", 404, not_saved=_has_answers(request), **context)


def _screen(request: HttpRequest, participant: Participant) -> Screen:
    here = reverse("judge", args=[participant.token])
    return Screen(request, participant.study, here, withdraw_url=f"{here}withdraw/")


def _unknown_link(request: HttpRequest, token: str) -> HttpResponse:
    link = RetiredLink.objects.filter(token=token, participant__revoked_at__isnull=False).first()
    if link and link.participant and (page := revoked_page(request, link.participant)):
        return page
    screen = Screen(request)
    if screen.partial:
        return screen.notify("revoked", 404)
    return screen.show("unknown", 404, not_saved=_has_answers(request))


def _has_answers(request: HttpRequest) -> bool:
    return any(name in request.POST for name in ANSWERED)
