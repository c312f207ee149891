"""A whole panel's ratings of one text."""

import statistics
from collections.abc import Mapping

from agents.loop.plan import Plan
from agents.roles.crew import Crew, Stalled, scope_of
from agents.roles.materials import KpiRating, Memory, Reader, Score
from agents.roles.refining.evaluator import rating_question

Ratings = dict[str, dict[str, KpiRating]]


def seat(plan: Plan, reader: Reader) -> str:
    """A persona's name in call keys, which lists and messages show."""
    return f"persona-{plan.readers.index(reader) + 1}"


def rate(
    crew: Crew, plan: Plan, step: str, claim: str, text: str, memories: Mapping[str, Memory]
) -> Ratings:
    """By persona, leaving out those with no valid reply."""

    def ask(reader: Reader) -> dict[str, KpiRating] | None:
        memory = memories.get(reader.pseudonym, Memory())
        question = rating_question(reader, plan.qualities, claim, text, memory)
        return crew.ask(question, step, seat(plan, reader))

    answers = zip(plan.readers, crew.each(ask, plan.readers), strict=True)
    ratings = {reader.pseudonym: by_kpi for reader, by_kpi in answers if by_kpi is not None}
    needed = plan.rules.ratings_needed(len(plan.readers))
    if len(ratings) < needed:
        raise Stalled(
            scope_of(step, "evaluator"),
            f"Only {len(ratings)} of {len(plan.readers)} evaluators gave a valid rating; "
            f"a mean needs {needed}.",
        )
    return ratings


def score(ratings: Ratings, slug: str) -> Score:
    values = [by_kpi[slug].score for by_kpi in ratings.values()]
    spread = statistics.stdev(values) if len(values) > 1 else None
    return Score(statistics.fmean(values), spread, len(values))
