"""Whether a design can exist, and the nearest that can. Needs only the standard library."""

import itertools
import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from analysis.phrases import count, listed

MAX_ANNOTATORS = 10_000


@dataclass(frozen=True)
class Sizes:
    """A design for one claim, as `shared_design` takes it."""

    annotators: int
    pairs_each: int
    judges: int = 1
    anchors: int = 0

    @property
    def different_pairs(self) -> int:
        return self.anchors + self.annotators * (self.pairs_each - self.anchors) // self.judges


@dataclass(frozen=True)
class Room:
    """What a design for the claim `label` must fit into."""

    label: str
    texts: int
    # Pairs that have been made already.
    used: int = 0
    most_annotators: float = math.inf
    # Of all annotators together.
    most_to_judge: float = math.inf

    @property
    def pairs(self) -> int:
        return math.comb(max(self.texts, 0), 2) - self.used

    def holds(self, sizes: Sizes) -> bool:
        return (
            sizes.different_pairs <= self.pairs
            and sizes.annotators <= self.most_annotators
            and sizes.annotators * sizes.pairs_each <= self.most_to_judge
        )


def refusal(sizes: Sizes, room: Room, further: bool = False) -> str:
    """Why the design cannot exist, and which would. Empty if it can.

    `further` pairs join a study whose allocation is fixed, and to which annotators can be added.
    """
    if not (fault := fault_of(sizes, room)):
        return ""
    if room.pairs < 1:
        return f"{fault} Add texts to it, or leave it out."
    offers = [_change(sizes, other, further) for other in alternatives(sizes, room, further)]
    return with_offers(fault, offers)


def with_offers(fault: str, offers: list[str]) -> str:
    which = "This" if len(offers) == 1 else "Any of these"
    return f"{fault} {which} would work: {'; or '.join(offers)}." if offers else fault


def alternatives(sizes: Sizes, room: Room, further: bool = False) -> list[Sizes]:
    """The nearest that change one number, and one in which everyone judges the same pairs."""
    if min(sizes.annotators, sizes.pairs_each, sizes.judges, room.pairs) < 1:
        return []
    shared_by = sizes.judges if further else int(min(sizes.annotators, room.most_to_judge))
    most_each = int(min(sizes.pairs_each, room.pairs, room.most_to_judge / max(shared_by, 1)))
    fewer = sizes.pairs_each - 1
    nearest = itertools.chain(
        _nearest(lambda n: replace(sizes, pairs_each=n), sizes.pairs_each, sizes.anchors + 1, room),
        _nearest(lambda n: replace(sizes, annotators=n), sizes.annotators, sizes.judges, room),
        [replace(sizes, anchors=fewer)] if 0 < fewer < sizes.anchors else [],
    )
    found = [other for other in nearest if not fault_of(other, room)]
    overlap = Sizes(shared_by, most_each, judges=shared_by)
    if not fault_of(overlap, room) and not (further and found):
        found.append(overlap)
    return list(dict.fromkeys(found))


def _nearest(varied: Callable[[int], Sizes], asked: int, least: int, room: Room) -> Iterator[Sizes]:
    """One below the number asked for, and one above. Of any `judges` in a row, one comes out."""
    step = int(min(varied(asked).judges, room.most_annotators))
    lower = range(least, asked)
    fitting = lower[: bisect_left(lower, True, key=lambda n: not room.holds(varied(n)))]
    for numbers in (reversed(fitting), itertools.count(max(asked, least))):
        tried = map(varied, itertools.islice(numbers, step))
        yield from itertools.islice((sizes for sizes in tried if not fault_of(sizes, room)), 1)


def fault_of(sizes: Sizes, room: Room) -> str:
    annotators, each = count(sizes.annotators, "annotator"), count(sizes.pairs_each, "pair")
    if sizes.annotators < 1 or sizes.pairs_each < 1:
        return "A design needs at least 1 annotator and 1 pair each."
    if sizes.judges < 1 or sizes.anchors < 0:
        return "Each pair needs at least 1 annotator, and anchor pairs cannot be fewer than 0."
    if room.texts < 2:
        return f"A pair takes 2 texts, and {room.label} has {count(room.texts, 'text')}."
    if room.pairs < 1:
        return f"The study already has every pair that the texts of {room.label} make."
    if sizes.judges > sizes.annotators:
        return f"Each pair is to go to {sizes.judges:,} people, and this has only {annotators}."
    if sizes.anchors >= sizes.pairs_each:
        return (
            f"With {each} per claim and {count(sizes.anchors, 'anchor pair')}, which everyone "
            "judges, annotators would have none of their own."
        )
    if sizes.different_pairs > room.pairs:
        has = f"{room.pairs:,} left" if room.used else f"{room.pairs:,}"
        return (
            f"This design needs {count(sizes.different_pairs, 'pair')}; {room.label} has {has}, "
            f"since it has only {room.texts:,} texts."
        )
    if sizes.annotators * (sizes.pairs_each - sizes.anchors) % sizes.judges:
        return (
            f"With {annotators} judging {each} each, one pair would be left with fewer than the "
            f"{sizes.judges:,} people that every pair is to have."
        )
    if not room.holds(sizes):
        return (
            f"With {annotators} judging {each} each, the study is too large. It can hand out "
            f"up to {room.most_to_judge:,.0f} pairs for each of its claims at one time."
        )
    return ""


def _change(asked: Sizes, offered: Sizes, further: bool) -> str:
    """In the words of the study form."""
    changes = []
    if offered.judges != asked.judges or offered.anchors == 0 < asked.anchors:
        changes.append("full overlap")
    elif offered.anchors != asked.anchors:
        changes.append(count(offered.anchors, "anchor pair"))
    if offered.annotators != asked.annotators:
        changes.append(count(offered.annotators, "new annotator" if further else "annotator"))
    if offered.pairs_each != asked.pairs_each:
        changes.append(f"{count(offered.pairs_each, 'pair')} per claim")
    return listed(changes)
