"""Telling which items a model always refuses, if possible before hundreds of calls are paid for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from agents.models import Run
from agents.roles.crew import VALID_SHARE, Crew, Stalled, require_enough
from agents.runs.jobs import JOBS
from agents.runs.stalls import Item, pause_early, try_each

# So many of a claim's items, each failing every attempt, show that the model refuses the claim.
PROBES = 3
# A claim with no more calls than this is asked about in full.
WORTH_PROBING = 10

Piece = TypeVar("Piece")


def persona_item(place: int, pseudonym: str = "") -> Item:
    return Item(f"persona-{place}", f"The persona “{pseudonym}”")


def without_enough(
    answers: Mapping[Piece, Sequence[object]], scope: str, outcome: str
) -> dict[Piece, Stalled]:
    """The pieces of a batch that stall. None stands for no valid answer.

    While the batch as a whole has enough, a stray failure is only missing data, and a piece stalls
    only if it has no valid answer at all.
    """
    everything = [answer for own in answers.values() for answer in own]
    share = VALID_SHARE if _shortfall(everything, scope, outcome, VALID_SHARE) else 0
    found = {piece: _shortfall(own, scope, outcome, share) for piece, own in answers.items()}
    return {piece: stall for piece, stall in found.items() if stall}


def pause_if_broken(run: Run, stalled: int, batch_size: int) -> None:
    """Where most of a batch has stalled, the fault is no item's, and the next would fail too."""
    if stalled > VALID_SHARE * batch_size:
        pause_early(run)


def spread(pieces: Sequence[Piece]) -> list[Piece]:
    """The few to try first. They lie far apart, so that they share little but their claim."""
    places = {step * (len(pieces) - 1) // (PROBES - 1) for step in range(PROBES)}
    return [pieces[place] for place in sorted(places)]


def always_refused(
    crew: Crew, work: Callable[[Piece], object], probes: Mapping[Item, Sequence[Piece]]
) -> list[tuple[Item, Stalled]]:
    """The items of which every probe stalls. The journal keeps the replies for the real work."""
    pieces = [(item, piece) for item, own in probes.items() for piece in own]
    done, stalled = try_each(crew, lambda each: work(each[1]), pieces)
    answered = {item for (item, _), _ in done}
    return joined((item, stall) for (item, _), stall in stalled if item not in answered)


def joined(stalled: Iterable[tuple[Item, Stalled]]) -> list[tuple[Item, Stalled]]:
    """One stall for each item, with the scopes of all its stalls."""
    first: dict[Item, Stalled] = {}
    for item, stall in stalled:
        kept = first.setdefault(item, stall)
        kept.scopes = list(dict.fromkeys([*kept.scopes, *stall.scopes]))
    return list(first.items())


def _shortfall(answers: Sequence[object], scope: str, outcome: str, share: float) -> Stalled | None:
    try:
        require_enough(answers, scope, outcome, share)
    except Stalled as stall:
        return stall
    return None


def mostly_done(run: Run) -> bool:
    done, total = JOBS[run.kind].progress(run)
    return done >= VALID_SHARE * total
