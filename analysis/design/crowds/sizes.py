"""Whether a crowd's design can exist, and the nearest that can."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from analysis.design.crowds.seating import Seating, seat, workloads
from analysis.design.designs import DesignError
from analysis.design.feasibility import MAX_ANNOTATORS, Room, Sizes, fault_of, with_offers
from analysis.phrases import count, listed

_MOST_TRIES = 12
# Under a limit on claims, a missing text shortens someone's share. Up to this much may be lost.
_SLACK = 1 / 4


def fair_seating(
    pairs: Sequence[int],
    annotators: int,
    judges: int,
    claims_each: int | None,
    further: bool = False,
) -> Seating:
    """For claims with so many `pairs`, smallest first. Raises where work is far from equal.

    With no `claims_each`, annotators see as few claims as make it equal to within 1. `further`
    pairs join a study in which only the number of new annotators is still to be chosen.
    """
    pairs = sorted(pairs)
    _require_people(sum(pairs), annotators, judges, further)
    seats = len(pairs) * judges
    fewest = -(-seats // annotators)
    if claims_each is None:
        return _first_fair(pairs, annotators, judges, fewest, slack=0)[1]
    if claims_each < fewest:
        fault = (
            f"{count(len(pairs), 'claim')} at {count(judges, 'annotator')} a pair cannot be "
            f"covered by {count(annotators, 'annotator')} with {count(claims_each, 'claim')} each."
        )
    else:
        seating = seat(pairs, annotators, judges, claims_each)
        if _is_fair(seating, annotators):
            return seating
        work = workloads(seating, annotators)
        fault = (
            f"With {count(claims_each, 'claim')} each, the work comes out far from equal: "
            f"{count(min(work), 'pair')} for one annotator and {max(work):,} for another."
        )
    offers = []
    if not further:
        more, _ = _first_fair(pairs, annotators, judges, max(fewest, claims_each + 1))
        offers.append(_claims_each(more))
    least = max(annotators + 1, -(-seats // claims_each))
    for people in islice(_rising(least, min(sum(pairs) * judges, MAX_ANNOTATORS)), _MOST_TRIES):
        if people >= least and _is_fair(seat(pairs, people, judges, claims_each), people):
            offers.append(_people(people, further))
            break
    raise DesignError(with_offers(fault, offers))


def head_counts(claims: int, annotators: int, claims_each: int) -> set[int]:
    """How many annotators a claim gets, where all are covered alike."""
    seats = annotators * claims_each
    return {seats // claims, -(-seats // claims)}


def pilot_refusal(
    sizes: Sizes, overlap: bool, claims: int, claims_each: int, room: Room, further: bool = False
) -> str:
    """As `feasibility.refusal`, where each annotator sees `claims_each` of the claims.

    With `overlap`, all who see a claim judge the same pairs, whatever `sizes.judges` says.
    """

    def fault(sizes: Sizes = sizes, each: int = claims_each, overlap: bool = overlap) -> str:
        if sizes.annotators * each < claims:
            return (
                f"{count(claims, 'claim')} cannot be covered by "
                f"{count(sizes.annotators, 'annotator')} with {count(each, 'claim')} each."
            )
        for heads in sorted(head_counts(claims, sizes.annotators, each)):
            one = replace(sizes, annotators=heads, judges=heads if overlap else sizes.judges)
            if found := fault_of(one, room):
                return f"A claim would be seen by {count(heads, 'annotator')}. {found}"
        return ""

    if room.pairs < 1:
        return f"{fault_of(sizes, room)} Add texts to it, or leave it out."
    if not (found := fault()):
        return ""
    heads = max(1, *head_counts(claims, sizes.annotators, claims_each))
    fullest = replace(sizes, annotators=heads, judges=heads if overlap else sizes.judges)
    tried = range(1, min(room.pairs, 2 * sizes.pairs_each + sizes.judges) + 1)
    most_pairs = bisect_left(
        tried, True, key=lambda n: not room.holds(replace(fullest, pairs_each=n))
    )
    most_people = MAX_ANNOTATORS
    offers = [
        _people(n, further)
        for n in _nearest(
            sizes.annotators, most_people, lambda n: fault(replace(sizes, annotators=n))
        )
    ]
    offers += [
        f"{count(n, 'pair')} per claim"
        for n in _nearest(
            sizes.pairs_each, most_pairs, lambda n: fault(replace(sizes, pairs_each=n))
        )
    ]
    if further:
        return with_offers(found, offers)
    offers += map(_claims_each, _nearest(claims_each, claims, lambda n: fault(each=n)))
    same = Sizes(
        max(sizes.annotators, -(-claims // claims_each)), min(sizes.pairs_each, room.pairs)
    )
    if not offers and not fault(same, overlap=True):
        each = f"{count(same.pairs_each, 'pair')} per claim"
        offers.append(listed(["full overlap", _people(same.annotators, further), each]))
    return with_offers(found, offers)


def _require_people(pairs: int, annotators: int, judges: int, further: bool) -> None:
    if min(pairs, annotators, judges) < 1:
        raise DesignError("A design needs at least 1 pair, 1 annotator and 1 annotator a pair.")
    if judges > annotators:
        fault = (
            f"Each pair is to go to {judges:,} people, and this has only "
            f"{count(annotators, 'annotator')}."
        )
        offers = [_people(judges, further), f"{count(annotators, 'annotator')} a pair"]
        raise DesignError(with_offers(fault, offers[: 1 if further else 2]))
    if annotators > pairs * judges:
        fault = f"With {count(pairs, 'pair')} for {annotators:,} annotators, some would get none."
        offers = [
            _people(pairs * judges, further),
            f"{-(-annotators // pairs):,} annotators a pair",
        ]
        raise DesignError(with_offers(fault, offers[: 1 if further else 2]))


def _first_fair(
    pairs: Sequence[int], annotators: int, judges: int, least: int, slack: float = _SLACK
) -> tuple[int, Seating]:
    """The first number of claims each that gives fair work. Every claim does."""
    tried = ((n, seat(pairs, annotators, judges, n)) for n in _rising(least, len(pairs)))
    return next((n, seating) for n, seating in tried if _is_fair(seating, annotators, slack))


def _rising(least: int, most: int) -> Iterator[int]:
    """In growing steps, since each number takes a whole seating to try."""
    number = least
    while number < most:
        yield number
        number += 1 + (number - least) // 3
    yield most


def _is_fair(seating: Seating, annotators: int, slack: float = _SLACK) -> bool:
    work = workloads(seating, annotators)
    return max(work) - min(work) <= max(1, slack * max(work))


def _nearest(asked: int, most: int, fault: Callable[[int], str]) -> Iterator[int]:
    """One below the number asked for, and one above."""
    for numbers in (range(min(asked - 1, most), 0, -1), range(asked + 1, most + 1)):
        # Of any `judges` in a row one comes out, so there is no need to try a million.
        yield from islice((n for n in numbers[:MAX_ANNOTATORS] if not fault(n)), 1)


def _claims_each(claims: int) -> str:
    return f"{count(claims, 'claim')} for each annotator"


def _people(annotators: int, further: bool) -> str:
    return count(annotators, "new annotator" if further else "annotator")
