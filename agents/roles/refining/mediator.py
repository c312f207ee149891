"""The mediator picks the panel's most useful points. It answers by number, so invents none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from agents.roles.crew import Question
from agents.roles.materials import KpiRating, Points, Quality
from agents.roles.replies import list_of, object_of, whole_number

PICKS = 5
SIDES = ("good", "bad")


def mediation_question(
    qualities: Sequence[Quality], claim: str, text: str, ratings: Sequence[Mapping[str, KpiRating]]
) -> Question[dict[str, Points]]:
    slugs = [quality.slug for quality in qualities]
    given = {
        (slug, side): Counter(
            point for rating in ratings for point in dict.fromkeys(getattr(rating[slug], side))
        )
        for slug in slugs
        for side in SIDES
    }
    listing = "\n\n".join(
        f'"{slug}", {side} points:\n{_numbered(points)}' for (slug, side), points in given.items()
    )
    schema = object_of(
        {
            slug: object_of(
                {side: list_of(whole_number(1, len(given[slug, side])), PICKS) for side in SIDES}
            )
            for slug in slugs
        }
    )

    def read(content: dict[str, Any]) -> dict[str, Points]:
        def picked(slug: str, side: str) -> list[str]:
            points = list(given[slug, side])
            return [points[int(number) - 1] for number in dict.fromkeys(content[slug][side])]

        return {slug: Points(picked(slug, "good"), picked(slug, "bad")) for slug in slugs}

    fields = {"picks": PICKS, "claim": claim, "text": text, "points": listing}
    return Question("mediator", fields, schema, max_words=1, read=read)


def _numbered(points: Counter[str]) -> str:
    return "\n".join(
        f"{number}. {point}" + (f" ({readers} readers)" if readers > 1 else "")
        for number, (point, readers) in enumerate(points.items(), start=1)
    )
