"""The mediator picks the panel's most useful points. It answers by number, so invents none.

A point keeps its number when a small context leaves others out. So a saved reply means the same
points, whatever the context is when it is replayed.
"""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import cycle
from typing import Any

from agents.roles.crew import Question
from agents.roles.materials import KpiRating, Points, Quality
from agents.roles.replies import Schema, list_of, object_of, whole_number

PICKS = 5
SIDES = ("good", "bad")

# A KPI's slug and a side, which name one list of points.
Heading = tuple[str, str]
# How many readers made each point. Its place, from 1, is its number.
Lists = Mapping[Heading, Counter[str]]
Ratings = Sequence[Mapping[str, KpiRating]]


def mediation_question(
    qualities: Sequence[Quality], claim: str, text: str, ratings: Ratings
) -> Question[dict[str, Points]]:
    slugs = [quality.slug for quality in qualities]
    given = {
        (slug, side): Counter(
            point for rating in ratings for point in dict.fromkeys(getattr(rating[slug], side))
        )
        for slug in slugs
        for side in SIDES
    }

    def read(content: dict[str, Any]) -> dict[str, Points]:
        def picked(slug: str, side: str) -> list[str]:
            points = list(given[slug, side])
            return [points[int(number) - 1] for number in dict.fromkeys(content[slug][side])]

        return {slug: Points(picked(slug, "good"), picked(slug, "bad")) for slug in slugs}

    def asking(
        shown: Mapping[Heading, list[int]], pick: Callable[[list[int]], Schema]
    ) -> Question[dict[str, Points]]:
        listing = "\n\n".join(
            f'"{slug}", {side} points:\n{_numbered(given[slug, side], numbers)}'
            for (slug, side), numbers in shown.items()
        )
        schema = {
            slug: object_of({side: list_of(pick(shown[slug, side]), PICKS) for side in SIDES})
            for slug in slugs
        }
        fields = {"picks": PICKS, "claim": claim, "text": text, "points": listing}
        return Question("mediator", fields, object_of(schema), max_words=1, read=read)

    order = cache(lambda: _in_turn(given, ratings, seed=text))

    def without(points: int) -> Question[dict[str, Points]]:
        kept = order()[: len(order()) - points]
        shown = {heading: sorted(n for own, n in kept if own == heading) for heading in given}
        return asking(shown, lambda numbers: {"type": "integer", "enum": numbers})

    every = {heading: list(range(1, len(points) + 1)) for heading, points in given.items()}
    whole = asking(every, lambda numbers: whole_number(1, len(numbers)))
    return replace(whole, spare=sum(len(points) - 1 for points in given.values()), without=without)


def _in_turn(given: Lists, ratings: Ratings, seed: str) -> list[tuple[Heading, int]]:
    """Every point by its number, in an order that is fair wherever it is cut.

    The lists take turns. Each takes a point that several readers made, or else the next point of
    the reader who has been heard least. Lots decide ties, so that no seat is favoured.
    """
    rng = random.Random(seed)
    seats = rng.sample(range(len(ratings)), len(ratings))
    heard = dict.fromkeys(seats, 0)
    numbers = {own: {point: n for n, point in enumerate(given[own], start=1)} for own in given}
    waiting = {
        (slug, side): [
            (seat, rank, point)
            for seat in seats
            for rank, point in enumerate(getattr(ratings[seat][slug], side))
        ]
        for slug, side in given
    }
    order: list[tuple[Heading, int]] = []
    turns = cycle(rng.sample(list(given), len(given)))
    while any(waiting.values()):
        heading = next(turns)
        readers, offers = given[heading], waiting[heading]
        if offers:
            seat, _, point = min(offers, key=lambda o: (-readers[o[2]], heard[o[0]], o[1]))
            heard[seat] += 1
            waiting[heading] = [offer for offer in offers if offer[2] != point]
            order.append((heading, numbers[heading][point]))
    return order


def _numbered(points: Counter[str], numbers: Sequence[int]) -> str:
    return "\n".join(
        f"{number}. {point}" + (f" ({readers} readers)" if readers > 1 else "")
        for number, (point, readers) in enumerate(points.items(), start=1)
        if number in numbers
    )
