"""An evaluator rates a text as one persona would."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from agents.roles.crew import Answer, Question
from agents.roles.materials import KpiRating, Memory, Quality, Reader
from agents.roles.prompts import bullets, describe
from agents.roles.replies import TEXT, list_of, object_of, whole_number, wording

POINT_WORDS = 25
MAX_POINTS = 3


def rating_question(
    reader: Reader, qualities: Sequence[Quality], claim: str, text: str, memory: Memory
) -> Question[dict[str, KpiRating]]:
    fields = {
        "summary": reader.summary,
        "own_posts": bullets(reader.own_posts),
        "contrasting_posts": bullets(reader.contrasting_posts),
        "qualities": bullets(f'"{quality.slug}". {describe(quality)}' for quality in qualities),
        "claim": claim,
        "text": text,
    }
    points = list_of(TEXT, MAX_POINTS)
    # The score comes last, so that the model has given its reasons first.
    rating = object_of({"good": points, "bad": points, "score": whole_number(0, 100)})
    schema = object_of({quality.slug: rating for quality in qualities})

    def read(content: dict[str, Any]) -> dict[str, KpiRating]:
        return {quality.slug: _rating(content[quality.slug]) for quality in qualities}

    return remembering(memory, Question("evaluator", fields, schema, POINT_WORDS, read))


def remembering(memory: Memory, question: Question[Answer]) -> Question[Answer]:
    """A small context leaves out the points of the oldest ratings, and then those ratings."""

    def without(pieces: int) -> Question[Answer]:
        forgotten = max(0, pieces - len(memory.recent))
        left = Memory(memory.summary, memory.recent[forgotten:])
        return replace(question, fields={**question.fields, "memory": _recall(left, bare=pieces)})

    return replace(without(0), spare=max(0, 2 * len(memory.recent) - 1), without=without)


def _recall(memory: Memory, bare: int) -> str:
    """The first `bare` ratings are given by their scores alone."""
    parts = [f"Summary of earlier ratings: {memory.summary}"] if memory.summary else []
    for place, (text, ratings) in enumerate(memory.recent):
        notes = bullets(
            f"{slug}: {rating.score}." + ("" if place < bare else _points(rating))
            for slug, rating in ratings.items()
        )
        parts.append(f"Rated earlier: {text}\n{notes}")
    return "\n\n".join(parts)


def _points(rating: KpiRating) -> str:
    return f" Good: {' / '.join(rating.good)} Bad: {' / '.join(rating.bad)}"


def _rating(entry: dict[str, Any]) -> KpiRating:
    good, bad = ([wording(point) for point in entry[side]] for side in ("good", "bad"))
    return KpiRating(good, bad, int(entry["score"]))
