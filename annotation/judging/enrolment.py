"""Open enrolment. A newcomer leases a place, and saving an answer renews the lease.

On Prolific, its cap governs. It sends a replacement without saying who left, so everyone is let
in, and nobody loses their place to a newcomer.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils.crypto import salted_hmac

from annotation.allocation.handover import give_again, hand_over, make_whole
from annotation.allocation.locks import locked
from annotation.allocation.material import approved_pairs
from annotation.allocation.places import add_places
from annotation.allocation.scales.queues import dealable_claims, queue_length
from annotation.allocation.shares import (
    Share,
    ShareState,
    fellow_holders,
    first_holder,
    lease_ran_out,
    longest_queue,
    neediest_first,
    paid_share,
    shares_of,
    showable,
)
from annotation.errors import InputError
from annotation.judging.flow import give_consent
from annotation.judging.scales import places as on_scales
from annotation.models import TAKING_PART, Assignment, ConsentVersion, Participant, Study
from annotation.models.counting import counted_annotator
from annotation.models.topics import KEY_LENGTH

# Prolific's ids are not verified, so a leaked link must not admit people without end.
ENTRANTS_A_PLACE = 5
SPARE_ENTRANTS = 100


def entrant(study: Study, visitor: str) -> Participant | None:
    """Whoever enrolled as `visitor`: a Prolific id, or the random key in a consent form."""
    return study.participants.filter(entry_key=_entry_key(visitor)).first()


def vacant_places(study: Study) -> QuerySet[Participant]:
    if study.uses_scales:
        return on_scales.vacant_places(study)
    waiting = showable(Assignment.objects.filter(participant=OuterRef("pk")))
    # Given EXISTS, PostgreSQL reads the queues of everyone who came before, for each newcomer.
    places = study.participants.alias(waiting=Subquery(waiting.values("pk")[:1]))
    return places.filter(TAKING_PART, waiting__isnull=False, consented_at=None)


def lapsed_places(study: Study) -> QuerySet[Participant]:
    """Those whose pairs are back in the pool. They keep them until a newcomer needs a place.

    On Prolific they keep them even then.
    """
    if study.uses_scales:
        return on_scales.lapsed_places(study)
    given_up = ~Q(withdrawn_at=None, screened_out_at=None, revoked_at=None) | lease_ran_out(study)
    theirs = Assignment.objects.filter(participant=OuterRef("pk"), pair__in=approved_pairs(study))
    work_left = Exists(theirs.filter(done=False)) | (~counted_annotator() & Exists(theirs))
    unfinished = Exists(Assignment.objects.filter(participant=OuterRef("pk"), done=False))
    return study.participants.filter(
        given_up, work_left, unfinished | ~Q(screened_out_at=None), redone=False
    )


def most_entrants(study: Study) -> int:
    """How many people a Prolific study admits, beyond its free places."""
    return ENTRANTS_A_PLACE * study.annotator_count + SPARE_ENTRANTS


def at_limit(study: Study) -> bool:
    on_prolific = study.enrolment == Study.Enrolment.PROLIFIC
    return on_prolific and study.participants.count() >= most_entrants(study)


def has_room(study: Study) -> bool:
    if study.uses_scales and not dealable_claims(study).exists():
        return False
    if vacant_places(study).exists():
        return True
    if study.enrolment == Study.Enrolment.PROLIFIC:
        return not at_limit(study) and (study.uses_scales or approved_pairs(study).exists())
    return lapsed_places(study).exists()


def longest_share(study: Study) -> int:
    """The most pairs, or pages, that a newcomer may get."""
    if study.uses_scales:
        return queue_length(study)
    places = vacant_places(study)
    if not places.exists():
        # A paid newcomer may get anyone's share by the time that they agree.
        places = study.participants.all() if study.is_paid else lapsed_places(study)
    sizes = [longest_queue(places)]
    if study.is_paid and (first := _next_share(study)):
        pairs = len(paid_share(study, first))
        sizes.append(pairs + min(pairs, study.check_pairs) + min(pairs, study.repeat_pairs))
    return max(sizes)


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
    place = _place_on_scales(study) if study.uses_scales else _place_for_newcomer(study)
    if place is None:
        return None
    place.entry_key = _entry_key(visitor)
    if study.enrolment == Study.Enrolment.PROLIFIC:
        place.prolific_id = visitor
        place.pseudonym = _earlier_pseudonym(study, visitor) or place.pseudonym
    place.save(update_fields=["entry_key", "prolific_id", "pseudonym"])
    give_consent(place, consent, shares_comments)
    return place


def shares_without_room(study: Study, shares: Sequence[Share]) -> list[Share]:
    """Abandoned ones that no newcomer would get, as when their finisher has been excluded."""
    abandoned = [share for share in shares if share.state == ShareState.ABANDONED]
    if study.enrolment == Study.Enrolment.PROLIFIC:
        return abandoned if at_limit(study) else []
    # In a closed study nobody has lapsed, and those who had not finished may go on if it reopens.
    lapsed = set(lapsed_places(study).values_list("pk", flat=True))
    return [
        share
        for share in abandoned
        if not any(holder.last_seen or holder.pk in lapsed for holder in share.holders)
    ]


@transaction.atomic
def reopen_shares(study: Study) -> None:
    study = locked(study)
    wanting = shares_without_room(study, shares_of(study)) if study.is_paid else []
    if not wanting:
        raise InputError(f"No share of the study “{study.name}” is waiting for a place.")
    for share in wanting:
        place = give_again(study, share.first)
        # Or a lease that ran out later would open a second place.
        fellow_holders(place).exclude(counted_annotator()).update(redone=True)


def _place_for_newcomer(study: Study) -> Participant | None:
    if place := vacant_places(study).first():
        if study.is_paid:
            make_whole(study, place)
        return place
    if study.enrolment == Study.Enrolment.PROLIFIC:
        first = _next_share(study) if has_room(study) else None
        return give_again(study, first) if first else None
    # With the lock, an answer that renews the lease at this moment either counts or comes too late.
    holder = _longest_gone(study).select_for_update(no_key=True).first()
    return hand_over(study, holder) if holder else None


def _place_on_scales(study: Study) -> Participant | None:
    """It has no queue yet, so any place is as good as another."""
    if not has_room(study):
        return None
    if place := vacant_places(study).first():
        return place
    if study.enrolment == Study.Enrolment.PROLIFIC:
        return add_places(study, 1)[0]
    lapsed = _longest_gone(study).select_for_update(no_key=True)
    # Someone who is only silent may yet come back.
    holder = lapsed.exclude(TAKING_PART).first() or lapsed.first()
    return on_scales.hand_over(study, holder) if holder else None


def _next_share(study: Study) -> int | None:
    """By its first holder."""
    place = vacant_places(study).first()
    if place is None and study.enrolment == Study.Enrolment.PROLIFIC:
        return next((share.first for share in neediest_first(study)), None)
    place = place or _longest_gone(study).first()
    return first_holder(place) if place else None


def _longest_gone(study: Study) -> QuerySet[Participant]:
    return lapsed_places(study).order_by("active_at", "pk")


def _earlier_pseudonym(study: Study, prolific_id: str) -> str:
    same = Participant.objects.filter(entry_key=_entry_key(prolific_id), withdrawn_at=None)
    earlier = same.filter(study__topic=study.topic_id).order_by("consented_at").first()
    name = earlier.full_pseudonym if earlier else ""
    return name if len(name) <= KEY_LENGTH else ""


def _entry_key(visitor: str) -> str:
    return salted_hmac("annotation.entry", visitor, algorithm="sha256").hexdigest()
