"""How many assignments a study and one addition to it may have. It is checked before dealing."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace

from django.db import connection

from analysis.design.feasibility import with_offers
from analysis.phrases import count
from annotation.allocation.material import judges_per_pair
from annotation.errors import InputError
from annotation.models import TAKING_PART, Assignment, Study
from annotation.models.studies import MAX_ASSIGNMENTS

# An addition shows all at once, so these rows are written or moved in one short transaction.
MAX_ADDED_PAIRS = 30_000
MAX_ADDED_AT_ONCE = 10_000
# Rows for more annotators lie so far apart that they take twice as long.
MANY_QUEUES = 1_000
IN_PARTS = (
    "Add them in parts: fewer new annotators, claims, systems or rows of a file at a time. "
    "Or start another study for them."
)


@dataclass(frozen=True)
class Load:
    """What dealing some pairs would add to a study."""

    annotators: int
    pairs: int
    judges: int
    # Those of the pairs that go to everyone.
    anchors: int = 0
    # For each annotator.
    checks: int = 0
    repeats: int = 0
    # A pilot's assignments, which follow from its design and not from its pairs.
    drawn: int = 0

    @property
    def of_design(self) -> int:
        own = (self.pairs - self.anchors) * self.judges
        return self.drawn or self.anchors * self.annotators + own

    @property
    def extras(self) -> int:
        """At most: nobody gets more checks than pairs, or more repeats."""
        each = -(-self.of_design // max(self.annotators, 1))
        return self.annotators * (min(self.checks, each) + min(self.repeats, each))

    @property
    def assignments(self) -> int:
        return self.of_design + self.extras


def load_of(study: Study, annotators: int, pairs: int, judges: int, anchors: int = 0) -> Load:
    """For annotators who have no queue yet."""
    return Load(annotators, pairs, judges, anchors, study.check_pairs, study.repeat_pairs)


def room_left(study: Study, further: bool) -> int:
    stored = Assignment.objects.filter(participant__study=study).count() if further else 0
    return max(MAX_ASSIGNMENTS - stored, 0)


def too_many(load: Load, room: int) -> str:
    """The sentences that start a refusal."""
    extras = f", {load.extras:,} of them attention checks and repeats" * bool(load.extras)
    left = f", and this one has room for {room:,} more" * (room < MAX_ASSIGNMENTS)
    return (
        f"This would hand out {load.assignments:,} pairs to annotators{extras}. "
        f"A study can hand out up to {MAX_ASSIGNMENTS:,}{left}."
    )


def require_within_limit(study: Study, load: Load, further: bool = False) -> None:
    """For pairs that are given, as ready-made ones and those of systems are."""
    if load.assignments <= (room := room_left(study, further)):
        return

    def most(asked: int, varied: Callable[[int], Load]) -> int:
        return bisect_left(range(1, asked), True, key=lambda n: varied(n).assignments > room)

    offers, overlap = [], study.allocation == Study.Allocation.OVERLAP
    if overlap:
        if n := most(load.annotators, lambda n: replace(load, annotators=n, judges=n)):
            offers.append(count(n, "new annotator" if further else "annotator"))
    elif (n := most(load.annotators, lambda n: replace(load, annotators=n))) >= load.judges:
        offers.append(count(n, "new annotator" if further else "annotator"))
    judges = most(load.judges, lambda n: replace(load, judges=n))
    if not further and judges * load.pairs >= load.annotators:
        offers.append(f"{count(judges, 'annotator')} a pair")
    if not further and load.of_design <= room:
        offers.append("no attention checks or repeats")
    fault = f"{count(load.pairs, 'pair')} at {count(load.judges, 'annotator')} a pair is too many."
    way_out = " Or split" if offers else " Split"
    raise InputError(
        with_offers(f"{fault} {too_many(load, room)}", offers)
        + f"{way_out} the pairs over several studies."
    )


def require_small_addition(load: Load, at_once: bool, new_pairs: bool = True) -> None:
    if (pairs := load.pairs * new_pairs + load.extras) > MAX_ADDED_PAIRS:
        raise InputError(
            f"This would add {pairs:,} pairs, with their checks and repeats. One addition can have "
            f"up to {MAX_ADDED_PAIRS:,}. {IN_PARTS}"
        )
    most = MAX_ADDED_AT_ONCE // (2 if load.annotators > MANY_QUEUES else 1)
    # Only new places can be staged, and not inside a caller's transaction.
    if (at_once or connection.in_atomic_block) and load.assignments > most:
        raise InputError(
            f"This would hand out {load.assignments:,} pairs to annotators. An addition like this "
            f"can hand out up to {most:,}. {IN_PARTS}"
        )


def require_room_for(
    study: Study, pairs: int, new_annotators: int, judges: int = 0, at_once: bool = False
) -> None:
    """For an opened study. With `judges`, the pairs are its own, and go to so many more people."""
    annotators = new_annotators or study.participants.counted().filter(TAKING_PART).count()
    load = Load(annotators, pairs, judges or judges_per_pair(study, annotators))
    if new_annotators:
        load = replace(load, checks=study.check_pairs, repeats=study.repeat_pairs)
    require_within_limit(study, load, further=True)
    require_small_addition(load, at_once or not new_annotators, new_pairs=not judges)
