"""Which page an annotator is at: consent, briefing, practice, a pair, or an ending."""

from typing import Any

from django.http import HttpResponse

from annotation.judging import flow, notices
from annotation.judging.answers import last_answered, stored_answer
from annotation.judging.background import BackgroundForm
from annotation.judging.codes import earned, hand_out
from annotation.judging.consent import current_consent
from annotation.judging.forms import PairForm, drafted_answer
from annotation.judging.queue_sql import Card, next_card, progress
from annotation.models import Participant, Study
from annotation.views.screens import Screen


def current_page(screen: Screen, participant: Participant, note: str = "") -> HttpResponse:
    study = participant.study
    if participant.screened_out_at:
        code = hand_out(participant, earned(participant))
        return _ending(
            screen, participant, "screened_out", note, code=code, ineligible=participant.ineligible
        )
    if participant.cut_short:
        return _ending(screen, participant, "replaced", note)
    card = next_card(participant)
    if card is None and participant.consented_at:
        can_undo = _is_open(participant) and not participant.ended and last_answered(participant)
        code = hand_out(participant, study.completion_code)
        return _ending(screen, participant, "finished", note, code=code, can_undo=can_undo)
    draft = screen.request.POST.get("draft")
    earlier = drafted_answer(draft, card.pk) if draft and card else None
    # As when saving, a pause leaves what they have filled in on screen.
    if not _is_open(participant) and not (earlier and study.status == Study.Status.PAUSED):
        return _ending(screen, participant, "closed", note)
    if card is None or participant.consented_at is None:
        return consent_page(screen, study, participant.assignments.count(), note)
    if notices.is_misinformed(participant):
        return screen.show("corrected", note=note, writers=notices.writers_notice(study))
    if flow.needs_briefing(participant):
        return screen.show("briefing", form=BackgroundForm(study))
    if participant.practised < study.practice_pairs:
        practice = flow.practice_for(study)
        if participant.practised < len(practice):
            return practice_page(screen, study, practice, participant.practised)
    form = PairForm(study, card.kpi_id, earlier=earlier)
    return pair_page(screen, participant, card, form, note=note)


def undo_page(screen: Screen, participant: Participant, draft: str = "") -> HttpResponse | str:
    """The last pair with its answers filled in, or a note of why they cannot go back to it.

    Those answers stand until others are saved. `draft` is of the pair that they are leaving.
    """
    if not _is_open(participant):
        return "undo_not_open"
    last = None if participant.ended else last_answered(participant)
    if last is None:
        return "undo_too_late" if progress(participant)[0] else "no_undo"
    form = PairForm(participant.study, last.pair.kpi_id, earlier=stored_answer(last))
    return pair_page(screen, participant, Card.of(last), form, revises=last.revision, draft=draft)


def consent_page(
    screen: Screen, study: Study, total: int, note: str = "", **context: Any
) -> HttpResponse:
    # A draft that was once open has versions too, and its own text may be newer.
    version = current_consent(study) if study.opened_at and not screen.preview else None
    return screen.show("consent", version=version, total=total, note=note, **context)


def practice_page(
    screen: Screen, study: Study, cards: list[Card], done: int, practice: bool = True
) -> HttpResponse:
    """One of some pairs whose answers are not kept. A preview's are not called practice."""
    return _unkept_page(screen, cards, done, PairForm(study, cards[done].kpi_id), practice)


def unanswered_page(
    screen: Screen, study: Study, cards: list[Card], done: int, practice: bool = True
) -> HttpResponse | None:
    """The same pair again, if the form that was sent for it leaves a question open."""
    form = PairForm(study, cards[done].kpi_id, screen.request.POST)
    return None if form.is_valid() else _unkept_page(screen, cards, done, form, practice)


def _unkept_page(
    screen: Screen, cards: list[Card], done: int, form: PairForm, practice: bool
) -> HttpResponse:
    place = {"number": done + 1, "done": done, "total": len(cards), "practice": practice}
    return screen.show("pair", 422 if form.errors else 200, card=cards[done], form=form, **place)


def pair_page(
    screen: Screen,
    participant: Participant,
    card: Card,
    form: PairForm,
    status: int = 200,
    note: str = "",
    revises: int | None = None,
    draft: str = "",
) -> HttpResponse:
    done, total = card.progress or progress(participant)
    place = {"number": done + (revises is None), "done": done, "total": total}
    context = {"card": card, "form": form, "note": note, "revises": revises, "draft": draft}
    return screen.show("pair", status, **context, **place)


def _ending(
    screen: Screen, participant: Participant, name: str, note: str, **context: Any
) -> HttpResponse:
    if participant.consented_at:
        context |= {"consented": True, "claims": flow.corrected_claims(participant)}
    return screen.show(name, note=note, **context)


def _is_open(participant: Participant) -> bool:
    return participant.study.status == Study.Status.OPEN
