"""Storing someone's background answers, which may end their part before it begins."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.allocation import handover
from annotation.allocation.locks import locked
from annotation.allocation.shares import showable
from annotation.background import read_questions
from annotation.judging.scales import places
from annotation.models import TAKING_PART, Allotment, Participant


def finish_briefing(participant: Participant, background: Mapping[str, str]) -> None:
    """The first submission stands. `participant` then says whether they were screened out."""
    ending = {
        question.wording: background[question.wording]
        for question in read_questions(participant.study.background_questions)
        if background.get(question.wording) in question.screens_out
    }
    if ending and not _has_begun(participant):
        _screen_out(participant, ending)
    else:
        stored = {"background": dict(background), "active_at": timezone.now()}
        _unbriefed(participant).update(briefed=True, **stored)
    # Another tab may have come first.
    participant.refresh_from_db(fields=["briefed", "ineligible", "screened_out_at"])


@transaction.atomic
def _screen_out(participant: Participant, answers: Mapping[str, str]) -> None:
    """Only the answers that screened them out are kept, since nothing would use the others."""
    study, now = locked(participant.study), timezone.now()
    ended = _unbriefed(participant).update(
        briefed=True, background=dict(answers), active_at=now, screened_out_at=now, ineligible=True
    )
    # A crowd's next newcomer finds the place. With invitations, there must be a link to send.
    if not ended or study.is_pool:
        return
    if study.uses_scales:
        places.replace(participant)
    elif showable(participant.assignments.all()).exists():
        handover.replace(participant)


def _has_begun(participant: Participant) -> bool:
    """Questions that are added to an open study also reach those who are at work on it."""
    if participant.study.uses_scales:
        return Allotment.objects.filter(participant=participant).exists()
    return bool(participant.practised) or participant.assignments.filter(done=True).exists()


def _unbriefed(participant: Participant) -> QuerySet[Participant]:
    """Their row, unless their part or their consent has ended since it was read."""
    theirs = Participant.objects.filter(TAKING_PART, pk=participant.pk)
    return theirs.filter(consented_at__isnull=False, briefed=False)
