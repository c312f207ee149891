"""Putting annotators' shares in order, and storing them."""

import json
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from django.db import connection
from django.db.models import Max, OuterRef, Subquery

from annotation.allocation.auxiliary import QualityPairs, notice_for, pass_over_skipped
from annotation.allocation.material import Dealt, Shares
from annotation.batches.writing import in_batches, insert
from annotation.models import Assignment, Pair, Participant, Study
from annotation.models.judgments import NOTED
from annotation.query_plans import refresh_statistics
from annotation.worker.tasks import TaskLease

PAIR_COLUMNS = ("claim", "first", "second", "kpi", "pair_type", "gold", "note")
ASSIGNMENT_COLUMNS = ("participant", "position", "pair", "left", "right", "provisional")
# After writing more assignments, the database is told that its tables have grown.
MANY_FOR_PLANS = 2000


@dataclass
class Queues:
    """Rows to store. As plain tuples they cannot stall the garbage collector in a transaction."""

    # The new ones, by PAIR_COLUMNS.
    pairs: list[tuple[Any, ...]] = field(default_factory=list)
    # By ASSIGNMENT_COLUMNS. An annotator is a share's index, and new pair n is -1 - n.
    assignments: list[tuple[int, int, int, int, int, bool]] = field(default_factory=list)
    # For each share, the claims that it gives, where each annotator sees a few.
    claims: list[list[int]] = field(default_factory=list)

    def add_pair(self, pair: Pair) -> int:
        texts = pair.first_id, pair.second_id
        self.pairs.append(
            (pair.claim_id, *texts, pair.kpi_id, str(pair.pair_type), pair.gold_id, pair.note)
        )
        return -len(self.pairs)


def enqueue(study: Study, participants: Sequence[Participant], shares: Shares) -> None:
    """Add each share to the end of a queue. Call it with the study locked."""
    ids = [participant.pk for participant in participants]
    store(study, ordered(study, shares, study.participants.count(), ends_of(ids)), ids)
    if study.deals_claims:
        given = dict(Participant.objects.filter(pk__in=ids).values_list("pk", "given_claims"))
        for participant in participants:
            participant.given_claims = given[participant.pk]


def ends_of(places: Sequence[int]) -> dict[int, int]:
    """The last position of each queue that has one, by its index among `places`."""
    queue = Assignment.objects.filter(participant=OuterRef("pk")).order_by("-position")
    people = Participant.objects.filter(pk__in=places)
    ends = dict(people.values_list("pk", Subquery(queue.values("position")[:1])))
    return {index: ends[pk] for index, pk in enumerate(places) if ends.get(pk) is not None}


def ordered(study: Study, shares: Shares, places: int, ends: Mapping[int, int]) -> Queues:
    """It writes nothing. A queue that was empty also gets checks and repeats.

    `places` is how many the study has once these are stored.
    """
    rng = random.Random(f"{study.seed}/order/{places}/{sum(ends.values())}")
    quality, queues = QualityPairs(study, rng), Queues()
    new: dict[int, tuple[int, Pair]] = {}
    # Row ids reach the browser. Stored in any order but the queue's, they would mark the checks.
    for index, share in enumerate(shares):
        queue = _shuffled(share, rng)
        if index not in ends:
            queue = quality.add_to(queue)
        for position, one in enumerate(queue, start=ends.get(index, 0) + 1):
            if (pair := one.pair.pk) is None:
                if id(one.pair) not in new:
                    # Kept alive, so that no later pair gets the same id.
                    new[id(one.pair)] = queues.add_pair(one.pair), one.pair
                pair = new[id(one.pair)][0]
            sides = one.left_id, one.right_id
            queues.assignments.append((index, position, pair, *sides, one.provisional))
        claims = {one.pair.claim_id for one in queue} if study.deals_claims else ()
        queues.claims.append(sorted(claims))
    return queues


def store(
    study: Study,
    queues: Queues,
    places: Sequence[int],
    lease: TaskLease | None = None,
    holder: Study | None = None,
) -> None:
    """With a lease in batches, else in the caller's transaction. A `holder` stages the pairs."""
    holder = holder or study
    notice = cache(partial(notice_for, study))
    pairs: list[int] = []

    def text(pk: int) -> int:
        return pk if pk > 0 else notice(-pk)

    def store_pairs(rows: Sequence[tuple[Any, ...]]) -> None:
        last = holder.pairs.aggregate(last=Max("pk"))["last"] or 0
        values = [(holder.pk, *row[:2], text(row[2]), *row[3:]) for row in rows]
        insert(Pair, ("study", *PAIR_COLUMNS), values)
        pairs.extend(holder.pairs.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True))

    def store_assignments(rows: Sequence[tuple[int, int, int, int, int, bool]]) -> None:
        values = [
            (places[who], position, pairs[~pair] if pair < 0 else pair, text(a), text(b), tentative)
            for who, position, pair, a, b, tentative in rows
        ]
        insert(Assignment, ASSIGNMENT_COLUMNS, values)

    given = list(zip(places, queues.claims, strict=True))
    had = set(ends_of(places))
    in_batches(queues.pairs, store_pairs, lease, "Saving pairs")
    in_batches(queues.assignments, store_assignments, lease, "Saving assignments")
    # Before any annotator's row is locked, since it can take a while.
    if len(queues.assignments) > MANY_FOR_PLANS:
        refresh_statistics([Assignment, Pair, Participant])
    changed = _claims_changed(study, given, {places[index] for index in had})
    in_batches(changed, _store_claims, lease, "Saving each annotator's claims")
    skips = Assignment.objects.filter(participant__in=[places[n] for n in had], skipped=True)
    for skipper in set(skips.filter(NOTED).values_list("participant", flat=True)):
        pass_over_skipped(skipper)


def _claims_changed(
    study: Study, given: Sequence[tuple[int, list[int]]], continuing: set[int]
) -> list[tuple[str, int]]:
    people = Participant._base_manager.filter(pk__in=[pk for pk, _ in given])
    stored, changed = dict(people.values_list("pk", "given_claims")), []
    for pk, claims in given:
        earlier = stored[pk] if pk in continuing and study.deals_claims else []
        if (now := sorted({*earlier, *claims})) != stored[pk]:
            changed.append((json.dumps(now), pk))
    return changed


def _store_claims(changed: Sequence[tuple[str, int]]) -> None:
    with connection.cursor() as cursor:
        sql = f"UPDATE {Participant._meta.db_table} SET given_claims = %s WHERE id = %s"
        cursor.executemany(sql, changed)


def _shuffled(share: Sequence[Dealt], rng: random.Random) -> list[Dealt]:
    """A claim's pairs stay together, so that the claim is read once."""
    by_claim = defaultdict(list)
    for assignment in share:
        by_claim[assignment.pair.claim_id].append(assignment)
    blocks = rng.sample(list(by_claim.values()), len(by_claim))
    shuffled = (rng.sample(block, len(block)) for block in blocks)
    return [one for block in shuffled for one in sorted(block, key=lambda one: one.provisional)]
