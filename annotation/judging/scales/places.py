"""The places of an experiment or a rating study. A place has no queue until its allotment."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.allocation.locks import lock_opened
from annotation.allocation.places import add_places
from annotation.allocation.scales.queues import queue_length
from annotation.allocation.shares import lease_ran_out
from annotation.errors import InputError
from annotation.models import TAKING_PART, Participant, Study, work_left
from annotation.models.counting import counted_annotator
from annotation.models.scales.words import words_of


def vacant_places(study: Study) -> QuerySet[Participant]:
    return study.participants.filter(TAKING_PART, consented_at=None)


def lapsed_places(study: Study) -> QuerySet[Participant]:
    """Those who left or fell silent with pages to go, and for whom nobody has come yet."""
    # Whoever failed a check on their last page, and is counted all the same, has left no gap.
    unfinished = work_left(study) | (~Q(screened_out_at=None) & ~counted_annotator())
    return study.participants.filter(~TAKING_PART | lease_ran_out(study), unfinished, redone=False)


@transaction.atomic
def replace(participant: Participant) -> Participant:
    """End their part, and open a new place, which has a link of its own.

    Their allotment and answers stay. Whoever takes the place gets an allotment of their own.
    """
    return hand_over(lock_opened(participant.study), participant)


def hand_over(study: Study, participant: Participant) -> Participant:
    """Call it with the study locked."""
    # The lock orders this against an answer that is being saved.
    participant = Participant.objects.select_for_update(no_key=True).get(pk=participant.pk)
    who = f"{words_of(study).person.capitalize()} {participant}"
    if participant.redone:
        raise InputError(f"{who} has been replaced already.")
    unfinished = study.participants.filter(work_left(study), pk=participant.pk).exists()
    if participant.counts and not unfinished:
        raise InputError(f"{who} has finished. To replace them all the same, exclude them first.")
    participant.cut_short, participant.redone = unfinished, True
    participant.given_pairs = participant.items.count() or queue_length(study)
    participant.replaced_at = timezone.now()
    participant.save(update_fields=["given_pairs", "cut_short", "redone", "replaced_at"])
    return add_places(study, 1)[0]
