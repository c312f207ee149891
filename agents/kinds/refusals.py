"""Finding with a few calls that a model always refuses a claim, before hundreds are paid for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeVar

from agents.roles.crew import Crew, Stalled
from agents.runs.stalls import Item, try_each

# So many of a claim's items, each failing every attempt, show that the model refuses the claim.
PROBES = 3

Piece = TypeVar("Piece")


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
