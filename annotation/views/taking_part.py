"""What an annotator's own link does."""

from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.judging import codes, flow, notices, queue_sql
from annotation.judging.answers import Outcome, compare_with_stored, revise_answer, save_answer
from annotation.judging.background import BackgroundForm, finish_briefing
from annotation.judging.consent import current_consent
from annotation.judging.forms import PairForm, drafted_answer
from annotation.models import ConsentVersion, Participant, Study
from annotation.outages.causes import outage_of
from annotation.views import stages
from annotation.views.screens import (
    Screen,
    annotator_page,
    log_outage,
    note_on,
    see_other,
    whole_number,
)

# What to say on the next page. templates/judging/note.html has the words.
NOTES = {
    Outcome.SAVED: "saved",
    Outcome.REPEATED: "saved",
    Outcome.OVERTAKEN: "overtaken",
    Outcome.GONE: "gone",
}


@annotator_page
def judge(request: HttpRequest, token: str) -> HttpResponse:
    participant = queue_sql.holder(token)
    if participant is None:
        return _unknown_link(request)
    screen = _screen(request, participant)
    if participant.withdrawn_at:
        claims = flow.corrected_claims(participant)
        return screen.show("withdrawn", claims=claims, code=codes.earned(participant))
    if request.method != "POST":
        note = request.GET.get("note", "")
        if "undo" in request.GET:
            result = stages.undo_page(screen, participant)
            if isinstance(result, HttpResponse):
                return result
            note = result
        return stages.current_page(screen, participant, "" if note == "saved" else note)
    result = _accept(screen, participant)
    if isinstance(result, HttpResponse):
        return result
    # A redirect would drop the draft.
    if screen.partial or request.POST.get("draft"):
        return stages.current_page(screen, participant, result)
    return see_other(screen.here if result in ("", "saved") else f"{screen.here}?note={result}")


@annotator_page
def withdraw(request: HttpRequest, token: str) -> HttpResponse:
    participant = queue_sql.holder(token)
    if participant is None:
        return _unknown_link(request)
    screen = _screen(request, participant)
    if participant.consented_at is None or participant.withdrawn_at:
        return see_other(screen.here)
    if request.method == "POST":
        flow.withdraw(participant)
        return see_other(screen.here)
    return screen.show("withdraw", has_code=bool(codes.earned(participant)))


def agreed_version(request: HttpRequest, study: Study) -> ConsentVersion | None:
    """The current consent, unless it has changed since their page was sent."""
    current = current_consent(study)
    read = whole_number(request.POST.get("version"))
    return current if read in (None, current.number) else None


def shares_comments(request: HttpRequest) -> bool:
    return request.POST.get("share_comments") == "yes"


def _accept(screen: Screen, participant: Participant) -> HttpResponse | str:
    """Act on a POST. Returns a note for the next page, or a page to show in its place."""
    data, study = screen.request.POST, participant.study
    is_open = study.status == Study.Status.OPEN
    if participant.consented_at is None:
        if "assignment" in data:
            # The study went back to draft while the pair was on screen.
            return "gone"
        if is_open and data.get("consent") == "yes":
            if (version := agreed_version(screen.request, study)) is None:
                return "consent_changed"
            flow.give_consent(participant, version, shares_comments(screen.request))
    elif "keep" in data:
        return ""
    elif "assignment" in data and "undo" in data:
        return _accept_undo(screen, participant)
    elif "assignment" in data:
        return _accept_answer(screen, participant)
    elif "corrected" in data:
        notices.note_corrected(participant)
    elif "briefed" in data:
        form = BackgroundForm(study, data)
        if not (form.is_valid() and is_open):
            return screen.show("briefing", 422, form=form, note="" if is_open else study.status)
        finish_briefing(participant, form.answers())
    elif is_open and (number := whole_number(data.get("practice"))):
        cards = flow.practice_for(study)
        is_due = participant.practised < number <= len(cards)
        if is_due and (page := stages.unanswered_page(screen, study, cards, number - 1)):
            return page
        flow.finish_practice(participant, min(number, study.practice_pairs))
    return ""


def _accept_undo(screen: Screen, participant: Participant) -> HttpResponse | str:
    """Go back a pair, and keep what they had filled in on this one for their return."""
    data, study = screen.request.POST, participant.study
    card = queue_sql.card(participant, whole_number(data["assignment"]) or 0)
    if card is None or card.done:
        return stages.undo_page(screen, participant)
    draft = PairForm(study, card.kpi_id, data).draft(card.pk)
    result = stages.undo_page(screen, participant, draft)
    if isinstance(result, HttpResponse) or participant.ended or study.status == Study.Status.CLOSED:
        return result
    if screen.partial:
        return screen.notify(result, 409)
    form = PairForm(study, card.kpi_id, earlier=drafted_answer(draft, card.pk))
    return stages.pair_page(screen, participant, card, form, 409, result)


def _accept_answer(screen: Screen, participant: Participant) -> HttpResponse | str:
    data, study = screen.request.POST, participant.study
    card = queue_sql.card(participant, whole_number(data["assignment"]) or 0)
    if card is None:
        return "gone"
    form = PairForm(study, card.kpi_id, data)
    revises = whole_number(data.get("revises")) if card.done else None
    settled = card.done and revises != card.revision

    def keep_on_screen(status: int, note: str = "") -> HttpResponse:
        if note and screen.partial:
            return screen.notify(note, status)
        draft = data.get("draft", "")
        return stages.pair_page(screen, participant, card, form, status, note, revises, draft)

    if not form.is_valid():
        return "" if settled else keep_on_screen(422)
    if settled:
        return NOTES[compare_with_stored(card, form.answer())]
    if study.status != Study.Status.OPEN:
        return keep_on_screen(409, study.status)
    try:
        if revises is None:
            outcome = save_answer(participant, card, form.answer())
        else:
            outcome = revise_answer(participant, card, revises, form.answer())
    except Error as error:
        if not ((outage := outage_of(error)) and outage.allows_reading):
            raise
        log_outage(error)
        return keep_on_screen(503, note_on(outage))
    return NOTES[outcome]


def _screen(request: HttpRequest, participant: Participant) -> Screen:
    here = reverse("judge", args=[participant.token])
    return Screen(request, participant.study, here, withdraw_url=f"{here}withdraw/")


def _unknown_link(request: HttpRequest) -> HttpResponse:
    screen = Screen(request)
    if screen.partial:
        return screen.notify("revoked", 404)
    return screen.show("unknown", 404, not_saved="assignment" in request.POST)
