"""Swapping the provisional pairs that are about to come up for the most informative ones."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from django.db import transaction

from analysis.design.adaptive.evidence import Evidence, Text
from analysis.design.adaptive.proposals import propose_pairs
from annotation.allocation import APPROVED, design_pairs
from annotation.allocation.locks import locked
from annotation.models import TAKING_PART, Assignment, CounterNarrative, Pair, Participant, Study

# How far past the pair on screen a queue is settled. Further ahead, choices would go stale.
LOOK_AHEAD = 5

Texts = frozenset[int]


@dataclass
class _Queue:
    # Everything that they have had or will have. Nobody gets two texts twice.
    held: set[Texts] = field(default_factory=set)
    waiting: int = 0


@dataclass
class _Claim:
    # The participant and id of each assignment to swap.
    slots: list[tuple[int, int]] = field(default_factory=list)
    pending: list[Texts] = field(default_factory=list)
    # Judged, or sure to be shown.
    taken: set[Texts] = field(default_factory=set)


def swap_in_better_pairs(study: Study, evidence: Evidence, texts: Mapping[int, Text]) -> None:
    queues, claims = _survey(study, texts)
    ids = {(text.claim, text.id): pk for pk, text in texts.items()}
    swaps: defaultdict[int, dict[int, tuple[int, int]]] = defaultdict(dict)
    for key, claim in claims.items():
        if not claim.slots:
            continue
        avoid = claim.taken
        if study.adaptive_aim == Study.Aim.BEST:
            # A leader settles only if the close pairs can be put to other annotators as well.
            avoid = set.intersection(*(queues[person].held for person, _ in claim.slots))
            avoid = {pair for pair in avoid if pair in claim.taken} | set(claim.pending)
        proposals = propose_pairs(
            evidence,
            key,
            # Spares, for a proposal that the annotator in line has had.
            2 * len(claim.slots),
            aim=study.adaptive_aim,
            top=study.best_few,
            pending=[(texts[a].id, texts[b].id) for a, b in map(sorted, claim.pending)],
            avoid=[(texts[a].id, texts[b].id) for a, b in avoid],
            seed=study.seed,
        )
        for left, right in proposals:
            shown = ids[key, left], ids[key, right]
            free = (slot for slot in claim.slots if frozenset(shown) not in queues[slot[0]].held)
            if slot := next(free, None):
                claim.slots.remove(slot)
                queues[slot[0]].held.add(frozenset(shown))
                swaps[slot[0]][slot[1]] = shown
    for person, chosen in swaps.items():
        _swap(study, person, chosen)


def _survey(study: Study, texts: Mapping[int, Text]) -> tuple[dict[int, _Queue], dict[str, _Claim]]:
    people = study.participants.counted()
    judging = set(
        people.filter(TAKING_PART).exclude(consented_at=None).values_list("pk", flat=True)
    )
    rows = Assignment.objects.filter(participant__in=people, pair__in=design_pairs(study))
    columns = "pk", "participant", "left", "right", "done", "provisional"
    queues: defaultdict[int, _Queue] = defaultdict(_Queue)
    claims: defaultdict[str, _Claim] = defaultdict(_Claim)
    for pk, person, left, right, done, provisional in rows.order_by("position").values_list(
        *columns
    ):
        if left not in texts or right not in texts:
            continue
        queue, claim, pair = queues[person], claims[texts[left].claim], frozenset((left, right))
        queue.held.add(pair)
        queue.waiting += not done
        near = person in judging and not done and queue.waiting <= 1 + LOOK_AHEAD
        if near and provisional and queue.waiting > 1:
            claim.slots.append((person, pk))
        elif near or done or not provisional:
            claim.taken.add(pair)
            claim.pending += [pair] * near
    return queues, claims


@transaction.atomic
def _swap(study: Study, person: int, chosen: Mapping[int, tuple[int, int]]) -> None:
    # While both are locked, no answer or withdrawn text can bring another pair to the screen.
    locked(study)
    participant = Participant.objects.select_for_update(no_key=True).get(pk=person)
    waiting = participant.assignments.filter(done=False).order_by("position")
    on_screen = waiting.values_list("pk", flat=True).first()
    wanted = CounterNarrative.objects.filter(pk__in={t for pair in chosen.values() for t in pair})
    claim_of = dict(wanted.filter(status=APPROVED).values_list("pk", "claim"))
    held = set(map(frozenset, participant.assignments.values_list("left", "right")))
    for slot in waiting.filter(pk__in=chosen, provisional=True).exclude(pk=on_screen or 0):
        left, right = chosen[slot.pk]
        if participant.ended or {left, right} - claim_of.keys() or {left, right} in held:
            continue
        stand_in = slot.pair_id
        slot.pair = study.pairs.create(
            claim_id=claim_of[left], first_id=left, second_id=right, pair_type=Pair.Type.ADAPTIVE
        )
        # The row keeps its id: a new one would mark the pairs that were not swapped as checks.
        slot.left_id, slot.right_id, slot.provisional = left, right, False
        slot.save(update_fields=["pair", "left", "right", "provisional"])
        Pair.objects.filter(pk=stand_in, assignments=None).update(pair_type=Pair.Type.SWAPPED_OUT)
