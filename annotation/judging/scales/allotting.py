"""Giving someone their arm or their share, once."""

from django.db import transaction
from django.db.models import Max, OuterRef, Subquery
from django.utils import timezone

from annotation.allocation.locks import locked
from annotation.allocation.scales.queues import Page, experiment_queue, rating_queue, showable
from annotation.allocation.scales.shares import neediest_numbers
from annotation.batches.writing import insert
from annotation.models import (
    TAKING_PART,
    Allotment,
    Arm,
    CounterNarrative,
    Item,
    Participant,
    Response,
    Study,
)


@transaction.atomic
def allot(participant: Participant) -> Allotment | None:
    """Write their allotment, queue and blank responses. Asking again gives the same one.

    None, with nothing used up, unless they have consented, have passed the background questions
    and are still taking part. None too if every text has been withdrawn.
    """
    study = locked(participant.study)
    if made := Allotment.objects.filter(participant=participant).first():
        return made
    ready = Participant.objects.filter(TAKING_PART, pk=participant.pk, consented_at__isnull=False)
    if study.background_questions:
        ready = ready.filter(briefed=True)
    now = timezone.now()
    # It also takes their row's lock, which orders this against a withdrawal.
    if not ready.update(briefed=True, active_at=now):
        return None
    participant.briefed = True
    number, arm, pages = _next_in_sequence(study) if study.is_experiment else _next_share(study)
    if not pages:
        return None
    rows = [(participant.pk, position, *page) for position, page in enumerate(pages)]
    insert(Item, ("participant", "position", "kind", "claim", "text"), rows)
    scales = list(study.scales.values_list("pk", flat=True))
    rated = [page for page in pages if page.kind == Item.Kind.AFTER]
    blank = [(participant.pk, *page[1:], scale) for page in rated for scale in scales]
    insert(Response, ("participant", "claim", "text", "scale"), blank)
    return study.allotments.create(participant=participant, number=number, arm=arm, made_at=now)


def is_allotted(participant: Participant) -> bool:
    return Allotment.objects.filter(participant=participant).exists()


def _next_in_sequence(study: Study) -> tuple[int, Arm | None, list[Page]]:
    number = study.allotments.aggregate(last=Max("number", default=-1))["last"] + 1
    return number, *experiment_queue(study, number)


def _next_share(study: Study) -> tuple[int, Arm | None, list[Page]]:
    if not study.allotments.exists():
        # A text can be relabelled at any time, which must not change the shares yet to be given.
        label = CounterNarrative.objects.filter(pk=OuterRef("text")).values("condition")
        study.stimuli.update(dealt_as=Subquery(label))
    for number in neediest_numbers(study) if showable(study).exists() else ():
        if pages := rating_queue(study, number):
            return number, None, pages
    return 0, None, []
