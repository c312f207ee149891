"""A paid crowd's shares: who holds each, which needs someone most, and what a newcomer gets.

A share is the pairs that were dealt to one place. Everyone is paid the same, so whoever takes it
on gets all of it, and it can have several holders.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from statistics import median_high
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotation.allocation.material import APPROVED, Dealt, approved_pairs, judges_per_pair
from annotation.models import TAKING_PART, Assignment, Pair, Participant, Study
from annotation.models.counting import counted_annotator

# Shares are nearly equal, so this many stand for all.
PLACES_COUNTED = 50


class ShareState(StrEnum):
    """The best comes first."""

    FINISHED = "finished"
    UNDER_WAY = "under way"
    FREE = "free"
    ABANDONED = "abandoned"


class Holder(NamedTuple):
    pk: int
    state: ShareState
    # When they last saved anything. None if they are known not to come back.
    last_seen: datetime | None


@dataclass(frozen=True)
class Share:
    # The id of its first holder.
    first: int
    holders: list[Holder]

    @property
    def state(self) -> ShareState:
        held = {holder.state for holder in self.holders}
        return next((state for state in ShareState if state in held), ShareState.ABANDONED)

    @property
    def outlook(self) -> tuple[bool, int, float]:
        """Lowest where nobody is likely to finish it: all have left, or are longest silent."""
        states = [holder.state for holder in self.holders]
        seen = [holder.last_seen.timestamp() for holder in self.holders if holder.last_seen]
        hopes = len(states) - states.count(ShareState.ABANDONED)
        return ShareState.FINISHED in states, hopes, max(seen, default=0)


def lease_ran_out(study: Study) -> Q:
    """No lease runs out during a pause, nor for a lease's length after one."""
    cutoff = timezone.now() - timedelta(minutes=study.lease_minutes)
    running = study.status == Study.Status.OPEN and (study.resumed_at or cutoff) <= cutoff
    return Q(active_at__lt=cutoff) if running else Q(pk__in=[])


def shares_of(study: Study) -> list[Share]:
    """Those that still have a pair whose texts are approved."""
    theirs = Assignment.objects.filter(participant=OuterRef("pk"))
    own, counts = theirs.on_design_pairs(), counted_annotator()
    # Whoever left with only a check or a repeat to go has left nothing for a newcomer.
    all_done = ~Exists(own.filter(done=False)) & Exists(own.filter(done=True, skipped=False))
    rows = study.participants.annotate(
        first=Coalesce("share_of", "pk"),
        has_pairs=Exists(showable(theirs)),
        finished=counts & Q(cut_short=False) & all_done,
        may_finish=counts & TAKING_PART & Q(Exists(theirs.filter(done=False))),
        silent=lease_ran_out(study),
    ).values_list("pk", "first", "has_pairs", "finished", "may_finish", "silent", "active_at")
    holders, wanted, gaps = defaultdict(list), set(), _with_gaps(study)
    for pk, first, has_pairs, finished, may_finish, silent, active_at in rows:
        state = ShareState.FINISHED if finished and first not in gaps else ShareState.ABANDONED
        if may_finish and active_at is None:
            state = ShareState.FREE
        elif may_finish and not silent and study.status != Study.Status.CLOSED:
            state = ShareState.UNDER_WAY
        holders[first].append(Holder(pk, state, active_at if may_finish else None))
        if has_pairs:
            wanted.add(first)
    shares = [Share(first, own) for first, own in holders.items() if first in wanted]
    return _pooled(shares) if shares and _all_alike(study, shares[0]) else shares


def neediest_first(study: Study) -> list[Share]:
    return sorted(shares_of(study), key=lambda share: share.outlook)


def first_holder(person: Participant) -> int:
    return person.share_of_id or person.pk


def fellow_holders(person: Participant) -> QuerySet[Participant]:
    return _holders(first_holder(person)).exclude(pk=person.pk)


def showable(assignments: QuerySet[Assignment]) -> QuerySet[Assignment]:
    """Those of the design's own pairs, unless a text has been withdrawn."""
    approved = Assignment.objects.on_design_pairs().filter(
        left__status=APPROVED, right__status=APPROVED
    )
    return assignments & approved


def whole_share(first: int) -> list[Dealt]:
    """Unsaved, with the sides that were dealt. A handover may have left it in several queues."""
    found: dict[object, Dealt] = {}
    for holder in _holders(first):
        for one in showable(holder.assignments.select_related("pair").order_by("position")):
            found.setdefault(texts_of(one), Dealt(one.pair, one.left_id, one.provisional))
        # Later holders add nothing but what an adaptive study chose for them.
        if not holder.cut_short:
            break
    return list(found.values())


def longest_queue(places: QuerySet[Participant]) -> int:
    """Among the first of them."""
    own = Assignment._base_manager.filter(participant=OuterRef("pk")).values("participant")
    lengths = places.values_list(Subquery(own.annotate(n=Count("*")).values("n")), flat=True)
    return max(filter(None, lengths[:PLACES_COUNTED]), default=0)


def paid_share(study: Study, first: int) -> list[Dealt]:
    """The whole share. One with under half the usual pairs is filled up from other shares."""
    share, intact = whole_share(first), study.participants.filter(cut_short=False)
    # Nearly always so, and quickly seen. Newcomers take turns while this is asked.
    if 2 * len(share) >= longest_queue(intact):
        return share
    some = intact.values("pk")[:PLACES_COUNTED]
    queues = showable(Assignment.objects.filter(participant__in=some)).values("participant")
    usual = median_high([*queues.annotate(n=Count("pk")).values_list("n", flat=True)] or [0])
    if 2 * len(share) >= usual:
        return share
    held, claims = set(map(texts_of, share)), {one.pair.claim_id for one in share}
    limit = study.claims_per_annotator
    for other in neediest_first(study)[:PLACES_COUNTED]:
        for one in whole_share(other.first):
            if texts_of(one) in held or (limit and len(claims | {one.pair.claim_id}) > limit):
                continue
            share.append(one)
            held.add(texts_of(one))
            claims.add(one.pair.claim_id)
            if len(share) == usual:
                return share
    return share


def judged_again(study: Study) -> int:
    """How many pairs have more judges who count than the design meant them to have."""
    judged = Assignment.objects.counted().filter(participant__study=study)
    if study.allocation in (Study.Allocation.DISJOINT, Study.Allocation.SHARED):
        groups, planned = judged.values("pair"), judges_per_pair(study, study.annotator_count)
    else:
        first = Coalesce("participant__share_of", "participant")
        groups, planned = judged.values("pair", first=first), 1
    return len({row["pair"] for row in groups.annotate(n=Count("pk")).filter(n__gt=planned)})


def _with_gaps(study: Study) -> set[int]:
    """Shares with a pair that only a leaver judged, who no longer counts.

    Whoever took over before whole shares were given got the rest alone, and did not fill the gap.
    """
    leavers = study.participants.filter(cut_short=True).exclude(counted_annotator())
    first = Coalesce("participant__share_of", "participant")
    lost = showable(Assignment.objects.filter(participant__in=leavers, provisional=False))
    # An adaptive study chooses those afresh for each holder.
    lost = lost.exclude(pair__pair_type=Pair.Type.ADAPTIVE).annotate(first=first)
    done = Assignment.objects.by_counted_annotators().filter(done=True).alias(first=first)
    made_up = Exists(done.filter(pair=OuterRef("pair"), first=OuterRef("first")))
    return set(lost.exclude(made_up).values_list("first", flat=True))


def _holders(first: int) -> QuerySet[Participant]:
    return Participant.objects.filter(Q(pk=first) | Q(share_of=first))


def texts_of(assignment: Assignment | Dealt) -> object:
    """An adaptive study can hold two pairs of the same texts."""
    return frozenset((assignment.left_id, assignment.right_id)), assignment.pair.kpi_id


def _all_alike(study: Study, share: Share) -> bool:
    overlap = study.allocation == Study.Allocation.OVERLAP
    return overlap and len(whole_share(share.first)) == approved_pairs(study).count()


def _pooled(shares: list[Share]) -> list[Share]:
    """Where every share has every pair, a second finisher of one stands in for another's."""
    order = list(ShareState)
    holders = [holder for share in shares for holder in share.holders]
    holders.sort(key=lambda holder: order.index(holder.state))
    return [Share(share.first, holders[n :: len(shares)]) for n, share in enumerate(shares)]
