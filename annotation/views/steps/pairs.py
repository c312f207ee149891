"""Practice pairs, the pairs of a queue, and going back to the last one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from django.http import HttpResponse

from annotation.allocation.material import approved_pairs, showing
from annotation.judging import flow, queue_sql
from annotation.judging.answers import (
    Outcome,
    compare_with_stored,
    last_answered,
    revise_answer,
    save_answer,
    stored_answer,
)
from annotation.judging.forms import PairForm, drafted_answer
from annotation.judging.queue_sql import Card, progress
from annotation.models import Participant, Study
from annotation.views.screens import Screen, whole_number
from annotation.views.steps.step import NOTES, Sample, Step, Visit, saving

PAIRS_PREVIEWED = 3


class Practice(Step):
    def is_due(self, visit: Visit) -> bool:
        done = visit.participant.practised
        return done < visit.study.practice_pairs and done < len(visit.practice)

    def show(self, visit: Visit) -> HttpResponse:
        done = visit.participant.practised
        return _unkept("", visit.study, visit.practice, done, practice=True).show(visit.screen)

    def accept(self, visit: Visit) -> HttpResponse | str | None:
        if not (visit.is_open and (number := whole_number(visit.data.get("practice")))):
            return None
        study, participant, cards = visit.study, visit.participant, visit.practice
        if participant.practised < number <= len(cards):
            pair = _unkept("", study, cards, number - 1, practice=True)
            if page := pair.refuse(visit.screen):
                return page
        flow.finish_practice(participant, min(number, study.practice_pairs))
        return ""

    def preview(self, study: Study) -> Iterator[Sample]:
        cards = flow.practice_for(study)
        for done in range(len(cards)):
            yield _unkept(f"Practice pair {done + 1}", study, cards, done, practice=True)


class Pairs(Step):
    is_work = True

    def is_due(self, visit: Visit) -> bool:
        return visit.card is not None

    def show(self, visit: Visit) -> HttpResponse:
        assert visit.card
        form = PairForm(visit.study, visit.card.kpi_id, earlier=visit.drafted)
        return pair_page(visit.screen, visit.participant, visit.card, form, note=visit.note)

    def accept(self, visit: Visit) -> HttpResponse | str | None:
        if "assignment" not in visit.data or "keep" in visit.data:
            return None
        card = queue_sql.card(visit.participant, whole_number(visit.data.get("assignment")) or 0)
        if "undo" in visit.data:
            return _accept_undo(visit, card)
        return _accept_answer(visit, card) if card else "gone"

    def preview(self, study: Study) -> Iterator[Sample]:
        pairs = approved_pairs(study).order_by("pk")[:PAIRS_PREVIEWED]
        cards = [Card.of(showing(pair, pair.first_id)) for pair in pairs]
        for done in range(len(cards)):
            yield _unkept(f"Pair, example {done + 1}", study, cards, done)
        if cards and study.check_pairs:
            check = [cards[0]._replace(right_text=study.shown_check), *cards[1:]]
            yield replace(_unkept("Attention check", study, check, 0), on_the_way=False)


def undo_page(screen: Screen, participant: Participant, draft: str = "") -> HttpResponse | str:
    """The last pair with its answers filled in, or a note of why they cannot go back to it.

    Those answers stand until others are saved. `draft` is of the pair that they are leaving.
    """
    if participant.study.status != Study.Status.OPEN:
        return "undo_not_open"
    last = None if participant.ended else last_answered(participant)
    if last is None:
        return "undo_too_late" if progress(participant)[0] else "no_undo"
    form = PairForm(participant.study, last.pair.kpi_id, earlier=stored_answer(last))
    return pair_page(screen, participant, Card.of(last), form, revises=last.revision, draft=draft)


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


def _unkept(
    title: str, study: Study, cards: list[Card], done: int, practice: bool = False
) -> Sample:
    """One of some pairs whose answers are not kept. A preview's are not called practice."""
    card = cards[done]
    place = {"number": done + 1, "done": done, "total": len(cards), "practice": practice}

    def show(screen: Screen) -> HttpResponse:
        return screen.show("pair", 200, card=card, form=PairForm(study, card.kpi_id), **place)

    def refuse(screen: Screen) -> HttpResponse | None:
        form = PairForm(study, card.kpi_id, screen.request.POST)
        return None if form.is_valid() else screen.show("pair", 422, card=card, form=form, **place)

    return Sample(title, show, refuse)


def _accept_undo(visit: Visit, card: Card | None) -> HttpResponse | str:
    """Go back a pair, and keep what they had filled in on this one for their return."""
    screen, participant, study = visit.screen, visit.participant, visit.study
    if card is None or card.done:
        return undo_page(screen, participant)
    draft = PairForm(study, card.kpi_id, visit.data).draft(card.pk)
    result = undo_page(screen, participant, draft)
    if isinstance(result, HttpResponse) or participant.ended or study.status == Study.Status.CLOSED:
        return result
    if screen.partial:
        return screen.notify(result, 409)
    form = PairForm(study, card.kpi_id, earlier=drafted_answer(draft, card.pk))
    return pair_page(screen, participant, card, form, 409, result)


def _accept_answer(visit: Visit, card: Card) -> HttpResponse | str:
    participant, data = visit.participant, visit.data
    form = PairForm(visit.study, card.kpi_id, data)
    revises = whole_number(data.get("revises")) if card.done else None
    settled = card.done and revises != card.revision
    draft = data.get("draft", "")
    again = partial(pair_page, visit.screen, participant, card, form, revises=revises, draft=draft)

    def save() -> Outcome:
        if revises is None:
            return save_answer(participant, card, form.answer())
        return revise_answer(participant, card, revises, form.answer())

    if not form.is_valid():
        return "" if settled else again(422)
    if settled:
        return NOTES[compare_with_stored(card, form.answer())]
    return saving(visit, save, again)
