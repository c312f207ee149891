"""A study's steps, in order. The server alone knows which one someone is at."""

from django.http import HttpResponse

from annotation.models import Participant, Study
from annotation.views.screens import Screen
from annotation.views.steps.briefing import Briefing
from annotation.views.steps.consent import Consent, Correction
from annotation.views.steps.ending import Ending
from annotation.views.steps.items import Allotting, Items
from annotation.views.steps.pairs import Pairs, Practice
from annotation.views.steps.step import Step, Visit

_BEGINNING = (Consent(), Correction(), Briefing())
ON_PAIRS = (*_BEGINNING, Practice(), Pairs(), Ending())
ON_SCALES = (*_BEGINNING, Allotting(), Items(), Ending())


def steps_of(study: Study) -> tuple[Step, ...]:
    return ON_SCALES if study.uses_scales else ON_PAIRS


def current_page(screen: Screen, participant: Participant, note: str = "") -> HttpResponse:
    """That of the first step that is due. An ending cuts the others short."""
    visit = _visit(screen, participant, note)
    *others, ending = visit.steps
    step = next(step for step in (ending, *others) if step.is_due(visit))
    return step.show(visit) or current_page(screen, participant, note)


def accept(screen: Screen, participant: Participant) -> HttpResponse | str:
    """Act on a POST. Returns a note for the next page, or a page to show in its place."""
    visit = _visit(screen, participant)
    results = (step.accept(visit) for step in visit.steps)
    return next((result for result in results if result is not None), "")


def _visit(screen: Screen, participant: Participant, note: str = "") -> Visit:
    return Visit(screen, participant, steps_of(participant.study), note)
