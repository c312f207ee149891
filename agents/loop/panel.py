"""A panel's ratings of one text."""

import statistics
from collections.abc import Collection, Iterable, Mapping, Sequence

from agents.loop.plan import Plan
from agents.roles.crew import Crew, require_enough, scope_of
from agents.roles.materials import KpiRating, Memory, Reader, Score
from agents.roles.refining.evaluator import rating_question

Ratings = dict[str, dict[str, KpiRating]]


def seat(plan: Plan, reader: Reader) -> str:
    """A persona's name in call keys, which lists and messages show."""
    return f"persona-{plan.readers.index(reader) + 1}"


def rate(
    crew: Crew,
    plan: Plan,
    step: str,
    claim: str,
    text: str,
    memories: Mapping[str, Memory],
    only: Sequence[Reader] = (),
) -> Ratings:
    """By persona, leaving out those with no valid reply."""
    readers = only or plan.readers

    def ask(reader: Reader) -> dict[str, KpiRating] | None:
        memory = memories.get(reader.pseudonym, Memory())
        question = rating_question(reader, plan.qualities, claim, text, memory)
        return crew.ask(question, step, seat(plan, reader))

    answers = crew.each(ask, readers)
    scope, share = scope_of(step, "evaluator"), plan.rules.min_valid_share
    require_enough(answers, scope, "evaluators gave a valid rating", share)
    answered = zip(readers, answers, strict=True)
    return {reader.pseudonym: by_kpi for reader, by_kpi in answered if by_kpi is not None}


def scores(plan: Plan, ratings: Collection[Mapping[str, KpiRating]]) -> dict[str, Score]:
    return {quality.slug: score(ratings, quality.slug) for quality in plan.qualities}


def score(ratings: Iterable[Mapping[str, KpiRating]], slug: str) -> Score:
    values = [by_kpi[slug].score for by_kpi in ratings]
    spread = statistics.stdev(values) if len(values) > 1 else None
    return Score(statistics.fmean(values), spread, len(values))
