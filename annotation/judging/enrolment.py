"""Open enrolment. A newcomer leases a place, and saving an answer renews the lease."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.allocation.handover import replace
from annotation.allocation.locks import locked
from annotation.allocation.material import approved_pairs
from annotation.judging.flow import give_consent
from annotation.models import TAKING_PART, Assignment, ConsentVersion, Participant, Study
from annotation.models.counting import counted_annotator
from annotation.models.topics import KEY_LENGTH

PLACES_COUNTED = 50


def entrant(study: Study, visitor: str) -> Participant | None:
    """Whoever enrolled as `visitor`: a Prolific id, or the random key in a consent form."""
    return study.participants.filter(entry_key=_entry_key(visitor)).first()


def vacant_places(study: Study) -> QuerySet[Participant]:
    waiting = Assignment.objects.filter(participant=OuterRef("pk"))
    return study.participants.filter(TAKING_PART, Exists(waiting), consented_at=None)


def lapsed_places(study: Study) -> QuerySet[Participant]:
    """Those whose pairs are back in the pool. They keep them until a newcomer needs a place."""
    given_up = ~Q(withdrawn_at=None, screened_out_at=None, revoked_at=None)
    cutoff = timezone.now() - timedelta(minutes=study.lease_minutes)
    if study.status == Study.Status.OPEN and (study.resumed_at or cutoff) <= cutoff:
        given_up |= Q(active_at__lt=cutoff)
    theirs = Assignment.objects.filter(participant=OuterRef("pk"), pair__in=approved_pairs(study))
    work_left = Exists(theirs.filter(done=False)) | (~counted_annotator() & Exists(theirs))
    unfinished = Exists(Assignment.objects.filter(participant=OuterRef("pk"), done=False))
    return study.participants.filter(
        given_up, work_left, unfinished | ~Q(screened_out_at=None), redone=False
    )


def has_room(study: Study) -> bool:
    return vacant_places(study).exists() or lapsed_places(study).exists()


def longest_share(study: Study) -> int:
    """The most pairs that a newcomer may get."""
    places = vacant_places(study) if vacant_places(study).exists() else lapsed_places(study)
    # Shares are nearly equal, so the next places stand for all.
    queued = Assignment.objects.filter(participant__in=places.values("pk")[:PLACES_COUNTED])
    return max(dict(queued.values_list("participant").annotate(Count("pk"))).values(), default=0)


@transaction.atomic
def enrol(
    study: Study, visitor: str, consent: ConsentVersion, shares_comments: bool = False
) -> Participant | None:
    """Give a place to someone who has agreed. None if there is no room. Asking again is safe."""
    study = locked(study)
    if known := entrant(study, visitor):
        return known
    if study.opened_at is None:
        return None
    place = vacant_places(study).first() or _reclaim(study)
    if place is None:
        return None
    place.entry_key = _entry_key(visitor)
    if study.enrolment == Study.Enrolment.PROLIFIC:
        place.prolific_id = visitor
        place.pseudonym = _earlier_pseudonym(study, visitor) or place.pseudonym
    place.save(update_fields=["entry_key", "prolific_id", "pseudonym"])
    give_consent(place, consent, shares_comments)
    return place


def _reclaim(study: Study) -> Participant | None:
    # With the lock, an answer that renews the lease at this moment either counts or comes too late.
    longest_gone = lapsed_places(study).order_by("active_at", "pk")
    holder = longest_gone.select_for_update(no_key=True).first()
    return replace(holder) if holder else None


def _earlier_pseudonym(study: Study, prolific_id: str) -> str:
    same = Participant.objects.filter(entry_key=_entry_key(prolific_id), withdrawn_at=None)
    earlier = same.filter(study__topic=study.topic_id).order_by("consented_at").first()
    name = earlier.full_pseudonym if earlier else ""
    return name if len(name) <= KEY_LENGTH else ""


def _entry_key(visitor: str) -> str:
    return salted_hmac("annotation.entry", visitor, algorithm="sha256").hexdigest()
