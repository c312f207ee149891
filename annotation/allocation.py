"""Who judges which pair, in what order, and with which text on which side."""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from django.db.models import QuerySet

from analysis.designs import DesignError, disjoint_design
from annotation.errors import InputError
from annotation.models import Assignment, Claim, CounterNarrative, Pair, Participant, Study

APPROVED = CounterNarrative.Status.APPROVED


def pilot_texts() -> QuerySet[CounterNarrative]:
    """The texts that a pilot study may pair."""
    return CounterNarrative.objects.filter(status=APPROVED, drafted_for=None).exclude(text="")


def approved_pairs(study: Study) -> QuerySet[Pair]:
    return study.pairs.filter(first__status=APPROVED, second__status=APPROVED)


def allocate(study: Study) -> None:
    """Replace a draft's assignments. Call it in a transaction."""
    participants = _seat_participants(study)
    Assignment.objects.filter(participant__study=study).delete()
    if study.kind == Study.Kind.PILOT:
        study.pairs.all().delete()
        assignments = _draw_pairs(study, participants)
    else:
        assignments = _deal_ready_pairs(study, participants)
    _number_queues(study, assignments)
    Assignment.objects.bulk_create(assignments, batch_size=2000)


def _seat_participants(study: Study) -> list[Participant]:
    """Keep those already there, since their links may have been handed out."""
    seated = list(study.participants.all())
    for surplus in seated[study.annotator_count :]:
        surplus.delete()
    added = Participant.objects.bulk_create(
        Participant(study=study, pseudonym=str(number))
        for number in range(len(seated) + 1, study.annotator_count + 1)
    )
    return seated[: study.annotator_count] + added


def _draw_pairs(study: Study, participants: Sequence[Participant]) -> list[Assignment]:
    assignments = [
        assignment
        for claim in study.claims.all()
        for assignment in _draw_claim_pairs(study, claim, participants)
    ]
    Pair.objects.bulk_create([assignment.pair for assignment in assignments], batch_size=2000)
    return assignments


def _draw_claim_pairs(
    study: Study, claim: Claim, participants: Sequence[Participant]
) -> list[Assignment]:
    if not claim.text:
        raise InputError(f"Claim {claim.key} has no wording to show to annotators.")
    if not study.pairs_per_claim:
        raise InputError("Say how many pairs each annotator judges for each claim.")
    texts = list(pilot_texts().filter(claim=claim).values_list("pk", flat=True))
    try:
        showings = disjoint_design(
            len(texts),
            len(participants),
            study.pairs_per_claim,
            seed=f"{study.seed}/{claim.key}",
            label=f"claim {claim.key}",
        )
    except DesignError as error:
        raise InputError(str(error)) from error
    assignments = []
    for showing in showings:
        left, right = texts[showing.left], texts[showing.right]
        pair = Pair(study=study, claim=claim, first_id=left, second_id=right)
        participant = participants[showing.annotator]
        assignments.append(
            Assignment(participant=participant, pair=pair, left_id=left, right_id=right)
        )
    return assignments


def _deal_ready_pairs(study: Study, participants: Sequence[Participant]) -> list[Assignment]:
    rng = random.Random(f"{study.seed}/deal")
    pairs = list(approved_pairs(study).order_by("pk"))
    needed = len(participants) if study.allocation == Study.Allocation.DISJOINT else 1
    if len(pairs) < needed:
        raise InputError(
            f"This allocation needs {needed} or more pairs whose two texts are approved; "
            f"the study has {len(pairs)}."
        )
    # Dealt in the order they were made, some annotators could get one kind of pair alone.
    rng.shuffle(pairs)
    pairs.sort(key=lambda pair: (pair.pair_type, pair.kpi_id or 0))
    assignments = []
    for seat, participant in enumerate(participants):
        share = pairs
        if study.allocation == Study.Allocation.DISJOINT:
            share = pairs[seat :: len(participants)]
        for group in _side_groups(share):
            assignments += _with_balanced_sides(participant, group, rng)
    return assignments


def _side_groups(pairs: Iterable[Pair]) -> Iterable[list[Pair]]:
    groups = defaultdict(list)
    for pair in pairs:
        groups[pair.kpi_id, pair.pair_type, pair.gold_id == pair.first_id].append(pair)
    return groups.values()


def _with_balanced_sides(
    participant: Participant, pairs: list[Pair], rng: random.Random
) -> list[Assignment]:
    """Swap a random half, so that a liking for one side cannot pass for accuracy."""
    assignments = []
    for turn, pair in enumerate(rng.sample(pairs, len(pairs)), start=rng.randrange(2)):
        left, right = (
            (pair.first_id, pair.second_id) if turn % 2 else (pair.second_id, pair.first_id)
        )
        assignments.append(
            Assignment(participant=participant, pair=pair, left_id=left, right_id=right)
        )
    return assignments


def _number_queues(study: Study, assignments: list[Assignment]) -> None:
    """Shuffle each queue. A claim's pairs stay together, so that the claim is read once."""
    rng = random.Random(f"{study.seed}/order")
    queues: dict[int, dict[int, list[Assignment]]] = defaultdict(lambda: defaultdict(list))
    for assignment in assignments:
        queues[assignment.participant_id][assignment.pair.claim_id].append(assignment)
    for by_claim in queues.values():
        blocks = rng.sample(list(by_claim.values()), len(by_claim))
        queue = [assignment for block in blocks for assignment in rng.sample(block, len(block))]
        for position, assignment in enumerate(queue, start=1):
            assignment.position = position
    # Row ids reach the browser. In drawing order they would tell the kinds of pair apart.
    assignments.sort(key=lambda assignment: (assignment.participant_id, assignment.position))
