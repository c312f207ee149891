"""An annotator's way through a study. The server alone knows where they are."""

from collections.abc import Mapping
from datetime import datetime
from functools import lru_cache

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.allocation.locks import locked
from annotation.allocation.material import APPROVED, showing
from annotation.errors import InputError
from annotation.judging.answers import Answer, save_answer
from annotation.judging.codes import earned, is_finisher
from annotation.judging.notices import says_no_ai
from annotation.judging.queue_sql import Card
from annotation.judging.scales.leaving import claims_seen, erase_answers
from annotation.models import (
    TAKING_PART,
    Assignment,
    Claim,
    ConsentVersion,
    Judgment,
    Pair,
    Participant,
    Question,
    Revision,
    Study,
)
from annotation.signals import withdrawing


@transaction.atomic
def give_consent(
    participant: Participant, version: ConsentVersion | None = None, shares_comments: bool = False
) -> None:
    """The version that they first agreed to stands."""
    if locked(participant.study).opened_at is None:
        # It went back to draft while their request waited.
        return
    now = timezone.now()
    version = version or participant.study.consent_versions.last()
    first_time = Participant.objects.filter(TAKING_PART, pk=participant.pk, consented_at=None)
    shares = shares_comments and participant.study.asks_to_share_comments
    agreed = {
        "consented_at": now,
        "active_at": now,
        "consent": version,
        "shares_comments": shares,
        "told_no_ai": says_no_ai(participant.study),
    }
    first_time.update(**agreed)
    participant.refresh_from_db(fields=list(agreed))


def needs_briefing(participant: Participant) -> bool:
    study = participant.study
    return not participant.briefed and bool(study.instructions or study.background_questions)


def practice_for(study: Study) -> list[Card]:
    """They have no assignment, since nothing is kept of one but that it was done."""
    pairs = study.pairs.filter(
        pair_type=Pair.Type.PRACTICE, first__status=APPROVED, second__status=APPROVED
    )
    return [Card.of(showing(pair, pair.first_id)) for pair in pairs.order_by("pk")]


def finish_practice(participant: Participant, done: int) -> None:
    behind = _consenting(participant).filter(practised__lt=done)
    if behind.update(practised=done, active_at=timezone.now()):
        participant.practised = done


def _consenting(participant: Participant) -> QuerySet[Participant]:
    """Their row, unless their part or their consent has ended since it was read."""
    return Participant.objects.filter(TAKING_PART, pk=participant.pk, consented_at__isnull=False)


def assignments_to_show(participant: Participant) -> QuerySet[Assignment]:
    return participant.assignments.select_related("pair__claim", "left", "right")


def next_assignment(participant: Participant) -> Assignment | None:
    return assignments_to_show(participant).filter(done=False).order_by("position").first()


def questions_asked(study: Study, kpi_id: int | None) -> list[Question]:
    opened = study.opened_at
    questions = _frozen_questions(study.pk, opened) if opened else study.asked_questions()
    return [one for one in questions if kpi_id in (None, one.kpi_id)]


@lru_cache(maxsize=256)
def _frozen_questions(study_id: int, opened_at: datetime) -> tuple[Question, ...]:
    """Opening fixes a study's questions, so they are read once."""
    return tuple(Question.objects.filter(study=study_id).select_related("kpi"))


def record_choices(assignment: Assignment, sides: Mapping[int, str], seconds: float | None) -> None:
    """Save a pair's answers, given as "A", "B" or "tie" by KPI id. The first one stands."""
    save_answer(assignment.participant, Card.of(assignment), Answer(sides, seconds=seconds))


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Delete all that they gave. Their link then leads to no more pages.

    Whoever has earned a code keeps it, and their Prolific id is kept to pay them by.
    """
    # With the lock, a last answer either earns the code first or is not saved.
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    participant.has_finished, participant.shown_code = is_finisher(participant), earned(participant)
    participant.withdrawn_at = participant.withdrawn_at or timezone.now()
    participant.prolific_id = participant.prolific_id if participant.shown_code else ""
    participant.background, participant.shares_comments = {}, False
    for_pay = ["has_finished", "shown_code", "prolific_id"]
    participant.save(update_fields=["withdrawn_at", "background", "shares_comments", *for_pay])
    withdrawing.send(Participant, participant=participant)
    if participant.study.uses_scales:
        erase_answers(participant)
        return
    Judgment.objects.filter(assignment__participant=participant).delete()
    Revision.objects.filter(assignment__participant=participant).delete()
    participant.assignments.update(
        done=False,
        failed=False,
        revision=0,
        answered_at=None,
        **Answer({}).columns() | {"skipped": False},
    )


@transaction.atomic
def delete_data(participant: Participant) -> None:
    """At their request to the researcher. No page has told them that an id would be kept."""
    withdraw(participant)
    forget_prolific_id(participant)


def forget_prolific_id(participant: Participant) -> None:
    """Of someone who has withdrawn, once they are paid."""
    if participant.withdrawn_at is None:
        raise InputError(f"Annotator {participant} has not withdrawn, so their id is kept.")
    participant.prolific_id = ""
    participant.save(update_fields=["prolific_id"])


def corrected_claims(participant: Participant) -> QuerySet[Claim]:
    """The claims that this annotator has seen and that have a correction to read."""
    if participant.ineligible:
        return Claim.objects.none()
    queue, study = participant.assignments, participant.study
    if study.uses_scales:
        return claims_seen(participant).exclude(correction="")
    seen = Q(pk__in=queue.filter(done=True).values("pair__claim"))
    seen |= Q(pk__in=study.pairs.filter(pair_type=Pair.Type.PRACTICE).values("claim"))
    if on_screen := next_assignment(participant):
        seen |= Q(pk=on_screen.pair.claim_id)
    # After a withdrawal or a handover there is no telling all that they had on screen.
    untraceable = participant.cut_short or participant.withdrawn_at
    claims = study.claims.exclude(correction="")
    if not untraceable:
        return claims.filter(seen)
    given = participant.given_claims
    return claims.filter(seen | Q(pk__in=given)) if given else claims
