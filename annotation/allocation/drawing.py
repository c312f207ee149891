"""Drawing a study's pairs from its claims' texts. Nothing here writes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from django.db.models import Count

from analysis.design.adaptive.fixed_share import fixed_pairs
from analysis.design.balanced_graphs import unordered
from analysis.design.crowds.seating import seat_evenly
from analysis.design.crowds.sizes import pilot_refusal
from analysis.design.designs import Showing, shared_design
from analysis.design.feasibility import Room, Sizes, refusal
from annotation.allocation.bulk.limits import (
    Load,
    load_of,
    require_small_addition,
    room_left,
    too_many,
)
from annotation.allocation.crowds import deal_to_crowd, seating_of
from annotation.allocation.material import (
    Dealt,
    Shares,
    anchors_per_claim,
    approved_pairs,
    judges_per_pair,
    pilot_texts,
)
from annotation.allocation.systems.lineup import checked_lineup, pair_counts, pairs_of
from annotation.errors import InputError
from annotation.models import Claim, Pair, Study
from annotation.models.studies import MAX_ANNOTATORS

# Pairs of texts, by their places among a claim's.
Places = set[tuple[int, int]]


def draw(study: Study, claims: Iterable[Claim]) -> Shares:
    """The whole design."""
    if study.kind == Study.Kind.SYSTEMS:
        judges = judges_per_pair(study, study.annotator_count)
        pairs = pairs_of(study, checked_lineup(study, claims, judges))
        return deal_to_crowd(study, pairs, study.annotator_count, judges, f"{study.seed}/deal")
    claims = sorted(claims, key=lambda claim: claim.pk)
    return _draw(study, claims, require_possible(study, claims), {})


def require_drawable(study: Study, claims: Iterable[Claim]) -> Load:
    """The checks of `draw`, without the drawing."""
    claims = sorted(claims, key=lambda claim: claim.pk)
    if study.kind != Study.Kind.SYSTEMS:
        return _load(study, require_possible(study, claims), len(claims))
    judges = judges_per_pair(study, study.annotator_count)
    pairs = pair_counts(checked_lineup(study, claims, judges))
    seating_of(study, sorted(pairs))
    return load_of(study, study.annotator_count, sum(pairs), judges)


def draw_further(
    study: Study, claims: Iterable[Claim], annotators: int, pairs_each: int, to_present: bool
) -> Shares:
    """Pairs that the study does not have yet. They include no anchors."""
    claims = sorted(claims, key=lambda claim: claim.pk)
    sizes = _sizes(study, annotators, pairs_each, further=True)
    made = {claim: _existing(study, claim) for claim in claims}
    _require_room(study, sizes, claims, made, further=True, to_present=to_present)
    require_small_addition(_load(study, sizes, len(claims), to_present), to_present)
    return _draw(study, claims, sizes, made)


def require_possible(study: Study, claims: Sequence[Claim]) -> Sizes:
    """The check of a pilot's `draw`, without the drawing."""
    if not study.pairs_per_claim:
        raise InputError("Say how many pairs each annotator judges for each claim.")
    sizes = _sizes(study, study.annotator_count, study.pairs_per_claim, further=False)
    _require_room(study, sizes, claims, {}, further=False)
    return sizes


def _draw(study: Study, claims: Sequence[Claim], sizes: Sizes, made: dict[Claim, Places]) -> Shares:
    """Further pairs have what is `made` for each claim."""
    annotators, pairs_each, further = sizes.annotators, sizes.pairs_each, bool(made)
    shares: Shares = [[] for _ in range(annotators)]
    seating: Sequence[Sequence[int]] = [range(annotators)] * len(claims)
    if each := claim_limit(study, len(claims)):
        seed = f"{study.seed}/seats/{sum(map(len, made.values()))}"
        seating = seat_evenly(len(claims), annotators, each, seed)
    for claim, seated in zip(claims, seating, strict=True):
        own = _sizes(study, len(seated), pairs_each, further)
        for seat, assignment in _draw_claim(study, claim, own, made.get(claim, set())):
            shares[seated[seat]].append(assignment)
    return shares


def claim_limit(study: Study, claims: int) -> int | None:
    """How many of the claims each annotator sees, if not all."""
    each = study.claims_per_annotator
    return each if each and each < claims else None


def _sizes(study: Study, annotators: int, pairs_each: int, further: bool) -> Sizes:
    anchors = 0 if further else anchors_per_claim(study)
    return Sizes(annotators, pairs_each, judges_per_pair(study, annotators), anchors)


def _load(study: Study, sizes: Sizes, claims: int, to_present: bool = False) -> Load:
    each = claim_limit(study, claims)
    readers = sizes.annotators * (each or claims)
    if each and study.allocation == Study.Allocation.OVERLAP:
        pairs = claims * sizes.pairs_each
    else:
        pairs = readers * sizes.pairs_each // sizes.judges
    load = load_of(study, sizes.annotators, pairs, sizes.judges)
    load = replace(load, drawn=readers * sizes.pairs_each)
    return replace(load, checks=0, repeats=0) if to_present else load


def _require_room(
    study: Study,
    sizes: Sizes,
    claims: Sequence[Claim],
    made: dict[Claim, Places],
    further: bool,
    to_present: bool = False,
) -> None:
    """Against the claim with the least room, so that what is offered suits them all."""
    load, left = _load(study, sizes, len(claims), to_present), room_left(study, further)
    texts = dict(pilot_texts().filter(claim__in=claims).values_list("claim").annotate(Count("pk")))
    rooms = []
    for claim in claims:
        if not claim.text:
            raise InputError(f"Claim {claim.key} has no wording to show to annotators.")
        held = texts.get(claim.pk, 0), len(made.get(claim, ()))
        limits = MAX_ANNOTATORS, max(left - load.extras, 0) // len(claims)
        rooms.append(Room(f"claim {claim.key}", *held, *limits))
    if not rooms:
        return
    room = min(rooms, key=lambda room: room.pairs)
    if each := claim_limit(study, len(claims)):
        overlap = study.allocation == Study.Allocation.OVERLAP
        why_not = pilot_refusal(sizes, overlap, len(claims), each, room, further)
    else:
        why_not = refusal(sizes, room, further)
    if load.assignments > left:
        if not room.most_to_judge:
            why_not = "Choose fewer annotators, checks or repeats, or start another study."
        why_not = f"{too_many(load, left)} {why_not}"
    if why_not:
        raise InputError(why_not)


def _draw_claim(
    study: Study, claim: Claim, sizes: Sizes, existing: Places
) -> Iterator[tuple[int, Dealt]]:
    texts, pairs_each = _texts(claim), sizes.pairs_each

    def design(each: int) -> list[Showing]:
        return shared_design(
            len(texts),
            sizes.annotators,
            each,
            seed=f"{study.seed}/{claim.key}" + (f"/{len(existing)}" if existing else ""),
            label=f"claim {claim.key}",
            judges=sizes.judges,
            anchors=sizes.anchors,
            existing=sorted(existing),
        )

    fixed, provisional = design(pairs_each), []
    first = fixed_pairs(pairs_each, study.fixed_percent / 100)
    if study.allocation == Study.Allocation.ADAPTIVE and first < pairs_each:
        # The whole was possible. The fixed part is drawn again, to be balanced on its own.
        fixed = design(first)
        existing |= {unordered(shown.left, shown.right) for shown in fixed}
        provisional = design(pairs_each - first)
    pairs: dict[tuple[int, int], Pair] = {}
    for showings in (fixed, provisional):
        for shown in showings:
            left, right = texts[shown.left], texts[shown.right]
            if (both := unordered(left, right)) not in pairs:
                pairs[both] = Pair(claim_id=claim.pk, first_id=left, second_id=right)
            yield shown.annotator, Dealt(pairs[both], left, showings is provisional)


def _texts(claim: Claim) -> list[int]:
    return list(pilot_texts().filter(claim=claim).values_list("pk", flat=True))


def _existing(study: Study, claim: Claim) -> Places:
    places = {text: place for place, text in enumerate(_texts(claim))}
    made = approved_pairs(study).filter(claim=claim).values_list("first_id", "second_id")
    return {unordered(places[a], places[b]) for a, b in made if a in places and b in places}
