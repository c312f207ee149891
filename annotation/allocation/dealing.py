"""Sharing out pairs that are already made, such as a validation study's. Nothing here writes."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from django.db.models import Count, QuerySet

from analysis.phrases import count
from annotation.allocation.bulk.limits import Load, load_of, require_within_limit
from annotation.allocation.crowds import deal_to_crowd, seating_of
from annotation.allocation.material import (
    APPROVED,
    Dealt,
    Shares,
    anchors_per_claim,
    judges_per_pair,
)
from annotation.errors import InputError
from annotation.models import Pair, Study


def deal(study: Study) -> Shares:
    """The whole design."""
    rng = random.Random(f"{study.seed}/deal")
    approved = dealt_pairs(study)
    require_dealable(study, approved)
    if study.claims_per_annotator:
        approved = approved.select_related("first", "second")
    pairs = list(approved.order_by("pk"))
    rng.shuffle(pairs)
    anchors = _anchors(pairs, anchors_per_claim(study))
    judges = judges_per_pair(study, study.annotator_count)
    if study.claims_per_annotator:
        return deal_to_crowd(study, pairs, study.annotator_count, judges, f"{study.seed}/deal")
    own = [pair for pair in pairs if pair not in anchors]
    hands = _hands(own, study.annotator_count, judges, rng)
    return [_with_balanced_sides([*anchors, *hand], rng) for hand in hands]


def dealt_pairs(draft: Study) -> QuerySet[Pair]:
    """With any checks and repeats that came ready-made."""
    approved = draft.pairs.filter(first__status=APPROVED, second__status=APPROVED)
    return approved.exclude(pair_type=Pair.Type.PRACTICE)


def require_enough_pairs(study: Study, pairs: int) -> None:
    """Every annotator must get at least one."""
    if not pairs:
        raise InputError(
            f"The study “{study.name}” has no pair whose two texts are both approved. "
            "Approve more of its texts."
        )
    most = pairs * judges_per_pair(study, study.annotator_count)
    if study.annotator_count > most and not anchors_per_claim(study):
        judges = -(-study.annotator_count // pairs)
        other = f"{judges:,} annotators a pair" if study.claims_per_annotator else "full overlap"
        raise InputError(
            f"With {count(pairs, 'pair')} for {study.annotator_count:,} annotators, some would "
            f"get none. Either of these would work: {count(most, 'annotator')}; or {other}."
        )


def require_dealable(study: Study, pairs: QuerySet[Pair]) -> Load:
    """The checks of `deal`, without the dealing."""
    sizes = list(pairs.values("claim").annotate(n=Count("pk")).values_list("n", flat=True))
    require_enough_pairs(study, sum(sizes))
    anchors = sum(min(size, anchors_per_claim(study)) for size in sizes)
    annotators = study.annotator_count
    load = load_of(study, annotators, sum(sizes), judges_per_pair(study, annotators), anchors)
    require_within_limit(study, load)
    if study.claims_per_annotator:
        seating_of(study, sizes)
    return load


def deal_further(study: Study, pairs: Sequence[Pair], annotators: int, judges: int = 0) -> Shares:
    """With no `judges`, each pair goes to as many as the study's others did."""
    judges = judges or judges_per_pair(study, annotators)
    if judges > annotators:
        raise InputError(
            f"Each pair is to go to {judges:,} people, and this has only "
            f"{count(annotators, 'annotator')}. This would work: {judges:,} new annotators."
        )
    seed = f"{study.seed}/deal/{study.pairs.count()}"
    if study.deals_claims and pairs:
        return deal_to_crowd(study, pairs, annotators, judges, seed, further=True)
    rng = random.Random(seed)
    hands = _hands(rng.sample(pairs, len(pairs)), annotators, judges, rng)
    return [_with_balanced_sides(hand, rng) for hand in hands]


def _kind(pair: Pair) -> tuple[str, int]:
    return pair.pair_type, pair.kpi_id or 0


def _anchors(pairs: Sequence[Pair], per_claim: int) -> dict[Pair, None]:
    """The first few of each claim, taking each kind of pair in turn."""
    by_claim = defaultdict(list)
    seen: Counter[object] = Counter()
    for place, pair in enumerate(pairs):
        seen[pair.claim_id, _kind(pair)] += 1
        by_claim[pair.claim_id].append((seen[pair.claim_id, _kind(pair)], place))
    chosen = (place for turns in by_claim.values() for _, place in sorted(turns)[:per_claim])
    return dict.fromkeys(pairs[place] for place in chosen)


def _hands(
    pairs: Sequence[Pair], annotators: int, judges: int, rng: random.Random
) -> list[list[Pair]]:
    hands: list[list[Pair]] = [[] for _ in range(annotators)]
    waiting: list[int] = []
    # Dealt in any other order, some annotators could get one kind of pair alone.
    for pair in sorted(pairs, key=_kind):
        takers, waiting = waiting[:judges], waiting[judges:]
        if missing := judges - len(takers):
            # Shuffling each round keeps the same few annotators from sharing all their pairs.
            order = rng.sample(range(annotators), annotators) if judges > 1 else range(annotators)
            served = set(takers)
            early = dict.fromkeys([taker for taker in order if taker not in served][:missing])
            takers, waiting = [*takers, *early], [taker for taker in order if taker not in early]
        for taker in takers:
            hands[taker].append(pair)
    return hands


def _with_balanced_sides(pairs: Sequence[Pair], rng: random.Random) -> list[Dealt]:
    """Swap a random half, so that a liking for one side cannot pass for accuracy."""
    groups = defaultdict(list)
    for pair in pairs:
        groups[_kind(pair), pair.gold_id == pair.first_id].append(pair)
    return [
        Dealt(pair, pair.first_id if turn % 2 else pair.second_id)
        for group in groups.values()
        for turn, pair in enumerate(rng.sample(group, len(group)), start=rng.randrange(2))
    ]
