"""The one link of a study with open enrolment. Only agreeing takes a place."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.judging import enrolment
from annotation.models import Participant, Study
from annotation.models.studies import new_token
from annotation.studies.invites import PROLIFIC_PARAMETER
from annotation.views.screens import Screen, annotator_page, see_other
from annotation.views.steps.consent import agreed_version, consent_page, shares_comments
from annotation.views.taking_part import revoked_page

PROLIFIC_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
VISITOR_KEY = re.compile(r"[A-Za-z0-9_-]{32}")
COOKIE_SECONDS = 90 * 24 * 3600


@annotator_page
def join(request: HttpRequest, token: str) -> HttpResponse:
    study = Study.objects.filter(join_token=token).first()
    if study is None or not study.is_pool:
        return Screen(request).show("unknown", 404)
    screen = Screen(request, study, request.get_full_path())
    visitor = _visitor(request, study)
    if visitor is None:
        return screen.show("no_prolific_id", 400)
    if known := enrolment.entrant(study, visitor):
        return _send_on(screen, known, visitor)
    if study.status != Study.Status.OPEN:
        return screen.show("closed")
    note = ""
    if request.POST.get("consent") == "yes":
        if version := agreed_version(request, study):
            place = enrolment.enrol(study, visitor, version, shares_comments(request))
            return _send_on(screen, place, visitor) if place else screen.show("full")
        note = "consent_changed"
    if not enrolment.has_room(study):
        return screen.show("full")
    return consent_page(screen, study, enrolment.longest_share(study), note, visitor=visitor)


def _visitor(request: HttpRequest, study: Study) -> str | None:
    """Who this is. Without Prolific it is a random key, which makes a second click harmless."""
    if study.enrolment == Study.Enrolment.PROLIFIC:
        given = request.GET.get(PROLIFIC_PARAMETER, "").strip()
        return given if PROLIFIC_ID.fullmatch(given) else None
    keys = (request.COOKIES.get(_cookie(study), ""), request.POST.get("visitor", ""))
    return next(filter(VISITOR_KEY.fullmatch, keys), None) or new_token()


def _send_on(screen: Screen, participant: Participant, visitor: str) -> HttpResponse:
    if participant.revoked_at:
        return revoked_page(screen.request, participant) or screen.show("unknown", 404)
    response = see_other(reverse("judge", args=[participant.token]))
    if participant.study.enrolment == Study.Enrolment.OPEN:
        response.set_cookie(
            _cookie(participant.study),
            visitor,
            max_age=COOKIE_SECONDS,
            path="/join/",
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def _cookie(study: Study) -> str:
    return f"cnstudy_place_{study.pk}"
