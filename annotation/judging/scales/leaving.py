"""Leaving early. The debrief corrects the claims, so whoever has read it cannot go on."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.models import Claim, Participant, work_left


@transaction.atomic
def stop(participant: Participant) -> None:
    """End their part and keep their answers. It does nothing to someone who has finished."""
    # With the lock, a last answer either finishes their queue first or is not saved.
    participant.refresh_from_db(from_queryset=Participant.objects.select_for_update(no_key=True))
    if can_stop(participant):
        participant.stopped_at = timezone.now()
        participant.save(update_fields=["stopped_at"])


def can_stop(participant: Participant) -> bool:
    """Whether they have begun, and could yet give another answer. A revoked link may be renewed."""
    study, person = participant.study, participant
    over = person.withdrawn_at or person.screened_out_at or person.replaced_at or person.stopped_at
    if over or not (study.uses_scales and person.consented_at):
        return False
    return study.participants.filter(work_left(study), pk=person.pk).exists()


def erase_answers(participant: Participant) -> None:
    """What chance gave them stays, for the count of their arm and for the debrief."""
    participant.responses.all().delete()
    participant.ratings.all().delete()
    participant.items.update(
        done=False, skipped=False, failed=False, seconds=None, answered_at=None
    )


def claims_seen(participant: Participant) -> QuerySet[Claim]:
    """With the one that may be on their screen. After a withdrawal there is no telling which."""
    items = participant.items.all()
    if not participant.withdrawn_at:
        on_screen = items.filter(done=False).order_by("position").values("pk")[:1]
        items = items.filter(Q(done=True) | Q(pk__in=on_screen))
    return Claim.objects.filter(pk__in=items.values("claim"))
