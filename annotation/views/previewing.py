"""A walk through a study's pages that stores nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from django.http import HttpRequest, HttpResponse

from annotation.allocation.material import approved_pairs, showing
from annotation.judging import flow
from annotation.judging.background import BackgroundForm
from annotation.judging.enrolment import longest_share
from annotation.judging.queue_sql import Card
from annotation.models import Study
from annotation.studies.invites import previewed_study
from annotation.views import stages
from annotation.views.screens import Screen, annotator_page, whole_number

PAIRS_SHOWN = 3


@annotator_page
def preview(request: HttpRequest, token: str) -> HttpResponse:
    study = previewed_study(token)
    if study is None:
        return Screen(request).show("unknown", 404)
    step = whole_number(request.GET.get("step")) or 0
    screen = Screen(request, study, f"{request.path}?step={step + 1}", preview=True)
    if study.allocating:
        return screen.show("closed")
    first_pages = _first_pages(screen, study)
    pairs = dict(enumerate(_pairs(study), start=len(first_pages)))
    if request.method == "POST" and (answered := pairs.get(step - 1)):
        again = replace(screen, here=f"{request.path}?step={step}")
        if page := stages.unanswered_page(again, study, *answered):
            return page
    if step < len(first_pages):
        return first_pages[step]()
    if step in pairs:
        return stages.practice_page(screen, study, *pairs[step])
    # A preview link may be passed on, so it does not give the completion code away.
    code = "PREVIEW" if study.completion_code else ""
    claims = study.claims.exclude(correction="")
    return screen.show("finished", claims=claims, consented=True, code=code)


def _first_pages(screen: Screen, study: Study) -> list[Callable[[], HttpResponse]]:
    total = longest_share(study) or approved_pairs(study).count()
    pages: list[Callable[[], HttpResponse]] = [partial(stages.consent_page, screen, study, total)]
    if study.instructions or study.background_questions:
        pages.append(partial(screen.show, "briefing", form=BackgroundForm(study)))
    return pages


def _pairs(study: Study) -> list[tuple[list[Card], int, bool]]:
    """For each pair's page: the cards that it is among, its place, and whether it is practice."""
    pairs = approved_pairs(study).order_by("pk")[:PAIRS_SHOWN]
    samples = [Card.of(showing(pair, pair.first_id)) for pair in pairs]
    rounds = [(flow.practice_for(study), True), (samples, False)]
    return [(cards, done, practice) for cards, practice in rounds for done in range(len(cards))]
