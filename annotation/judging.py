"""An annotator's way through a study. The server alone knows where they are."""

from collections.abc import Mapping

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.models import Assignment, Claim, Judgment, Participant, Question, Study

SIDES = ("A", "B")


def give_consent(participant: Participant) -> None:
    if participant.consented_at is None:
        participant.consented_at = timezone.now()
        participant.save(update_fields=["consented_at"])


def assignments_to_show(participant: Participant) -> QuerySet[Assignment]:
    return participant.assignments.select_related("pair__claim", "left", "right")


def next_assignment(participant: Participant) -> Assignment | None:
    return assignments_to_show(participant).filter(done=False).order_by("position").first()


def questions_for(study: Study, assignment: Assignment) -> list[Question]:
    questions = study.questions.select_related("kpi")
    if assignment.pair.kpi_id:
        questions = questions.filter(kpi_id=assignment.pair.kpi_id)
    return list(questions)


@transaction.atomic
def record_choices(assignment: Assignment, sides: Mapping[int, str], seconds: float | None) -> None:
    """Save a pair's answers, given as "A" or "B" by KPI id. The first submission stands."""
    # The lock orders this against a withdrawal in another tab.
    taking_part = Participant.objects.select_for_update().filter(
        pk=assignment.participant_id, withdrawn_at=None
    )
    if not taking_part.exists():
        return
    if not Assignment.objects.filter(pk=assignment.pk, done=False).update(done=True):
        return
    texts = dict(zip(SIDES, (assignment.left_id, assignment.right_id), strict=True))
    now = timezone.now()
    Judgment.objects.bulk_create(
        Judgment(
            assignment=assignment,
            kpi_id=kpi_id,
            chosen_id=texts[side],
            seconds=seconds,
            submitted_at=now,
        )
        for kpi_id, side in sides.items()
    )


@transaction.atomic
def withdraw(participant: Participant) -> None:
    """Delete all that they answered. Their link then leads to no more pairs."""
    participant.withdrawn_at = timezone.now()
    participant.save(update_fields=["withdrawn_at"])
    Judgment.objects.filter(assignment__participant=participant).delete()
    participant.assignments.update(done=False)


def corrected_claims(participant: Participant) -> QuerySet[Claim]:
    """The claims in this annotator's queue that have a correction to read at the end."""
    shown = participant.assignments.values("pair__claim")
    return Claim.objects.filter(pk__in=shown).exclude(correction="")
