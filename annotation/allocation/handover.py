"""Passing on the pairs of an annotator who will not finish. What they judged stays."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from analysis.phrases import count
from annotation.allocation.locks import Overtaken, lock_opened, require_opened, with_lock_last
from annotation.allocation.material import Dealt, Shares
from annotation.allocation.places import add_places
from annotation.allocation.queues import enqueue
from annotation.allocation.shares import (
    ShareState,
    fellow_holders,
    first_holder,
    paid_share,
    shares_of,
    showable,
    texts_of,
    whole_share,
)
from annotation.errors import InputError
from annotation.models import TAKING_PART, Assignment, Participant, Study


@transaction.atomic
def replace(participant: Participant) -> Participant:
    """Move their pairs to a new place, which has a link of its own.

    In a paid study it gets the whole share, and none is opened if someone else has that already.
    """
    study = lock_opened(participant.study)
    if study.is_paid and (fellow := _stand_in(study, participant)):
        _release(study, participant)
        return fellow
    return hand_over(study, participant)


def hand_over(study: Study, participant: Participant) -> Participant:
    """Always to a new place. Call it with the study locked."""
    first = first_holder(participant)
    if not study.is_paid:
        return _open_place(study, first, _release(study, participant))
    # Read first, since releasing them deletes the pairs that they have left.
    share = paid_share(study, first)
    _release(study, participant)
    return _open_place(study, first, share)


def give_again(study: Study, first: int) -> Participant:
    """A new place for a share, whose holders may go on. Call it with the study locked."""
    return _open_place(study, first, paid_share(study, first))


def make_whole(study: Study, place: Participant) -> None:
    """A free place may hold a remnant: of withdrawn texts, or of a handover before it was paid."""
    share = paid_share(study, first_holder(place))
    if len(share) > showable(place.assignments.all()).count():
        place.assignments.all().delete()
        enqueue(study, [place], [share])
        _supersede_leavers(place)


def _supersede_leavers(holder: Participant) -> None:
    """Their share is given whole from here on, with the pairs that its leavers judged."""
    fellow_holders(holder).filter(cut_short=True).update(redone=True)


def _open_place(study: Study, first: int, share: list[Dealt]) -> Participant:
    [place] = add_places(study, 1, share_of=first)
    enqueue(study, [place], [share])
    return place


def _stand_in(study: Study, participant: Participant) -> Participant | None:
    """Someone else who has all of their share, and has finished it or may yet."""
    holders = (holder for share in shares_of(study) for holder in share.holders)
    hopeful = {holder.pk for holder in holders if holder.state != ShareState.ABANDONED}
    size = len(whole_share(first_holder(participant)))
    for fellow in fellow_holders(participant):
        if fellow.pk in hopeful and showable(fellow.assignments.all()).count() >= size:
            return fellow
    return None


def share_out(participant: Participant) -> int:
    """Spread their pairs over the other annotators, and return how many there were."""

    def change(study: Study, lock: Callable[[], None]) -> int:
        require_opened(study)
        if study.uses_scales:
            raise InputError(
                f"In the study “{study.name}”, nobody takes on more than their own part. "
                "Replace them instead."
            )
        if study.is_pool:
            raise InputError(
                "A crowd does not come back. Open a new place for these pairs instead."
            )
        share = _to_pass_on(Participant.objects.get(pk=participant.pk))
        others = study.participants.counted().filter(TAKING_PART).exclude(pk=participant.pk)
        waiting = Count("assignments", filter=Q(assignments__done=False))
        takers = list(others.only("study", "given_claims").annotate(waiting=waiting).order_by("pk"))
        shares = _spread(study, share, takers, _holders_of(share, others))
        given = [(taker.pk, own) for taker, own in zip(takers, shares, strict=True) if own]
        with transaction.atomic():
            lock()
            still = others.filter(pk__in=[pk for pk, _ in given])
            holders = _holders_of(share, still)
            taken = any(pk in holders[texts_of(one)] for pk, own in given for one in own)
            if _release(study, participant) != share or still.count() < len(given) or taken:
                raise Overtaken
            enqueue(study, takers, shares)
        return sum(map(len, shares))

    return with_lock_last(participant.study, change)


def _holders_of(share: list[Dealt], people: QuerySet[Participant]) -> defaultdict[object, set[int]]:
    """By their texts, since an adaptive study can hold two pairs of the same ones."""
    holders: defaultdict[object, set[int]] = defaultdict(set)
    wanted = {text for one in share for text in (one.left_id, one.right_id)}
    held = Assignment.objects.filter(participant__in=people, left__in=wanted)
    for holder, *texts, kpi_id in held.values_list("participant", "left", "right", "pair__kpi"):
        holders[frozenset(texts), kpi_id].add(holder)
    return holders


def _spread(
    study: Study, share: list[Dealt], takers: Sequence[Any], holders: Mapping[object, set[int]]
) -> Shares:
    shares: Shares = [[] for _ in takers]
    claims = [set(taker.given_claims) for taker in takers]
    for assignment in share:
        have = holders[texts_of(assignment)]
        free = [n for n, taker in enumerate(takers) if taker.pk not in have]
        # An anchor is everyone's already, and loses only this one judgment.
        if not free:
            continue
        claim, limit = assignment.pair.claim_id, study.claims_per_annotator
        if limit and not (free := [n for n in free if len(claims[n] | {claim}) <= limit]):
            raise InputError(
                f"Each annotator sees only {count(limit, 'claim')}, and the others have no room "
                f"for claim {assignment.pair.claim.key}. Give these pairs to a new annotator."
            )
        taker = min(free, key=lambda n: (len(shares[n]), takers[n].waiting))
        shares[taker].append(assignment)
        claims[taker].add(claim)
    if not any(shares):
        raise InputError("Nobody else is left who lacks these pairs. Give them to a new annotator.")
    return shares


def _to_pass_on(participant: Participant) -> list[Dealt]:
    """The pairs still to judge: all, if their judgments do not count."""
    if participant.redone:
        raise InputError(f"Annotator {participant}'s pairs have been passed on already.")
    theirs = showable(participant.assignments.all())
    if participant.counts:
        theirs = theirs.filter(done=False)
    ordered = theirs.select_related("pair").order_by("position")
    if not (share := [Dealt(one.pair, one.left_id, one.provisional) for one in ordered]):
        raise InputError(f"Annotator {participant} has no pairs left to pass on.")
    return share


def _release(study: Study, participant: Participant) -> list[Dealt]:
    """End their part, and return the pairs to pass on."""
    # The lock orders this against an answer that is being saved.
    participant = Participant.objects.select_for_update(no_key=True).get(pk=participant.pk)
    share = _to_pass_on(participant)
    participant.given_pairs = participant.given_pairs or participant.assignments.count()
    participant.cut_short |= bool(participant.assignments.filter(done=False).delete()[0])
    participant.redone = study.is_paid or not participant.counts
    participant.replaced_at = timezone.now()
    participant.save(update_fields=["given_pairs", "cut_short", "redone", "replaced_at"])
    if study.is_paid:
        _supersede_leavers(participant)
    return share
