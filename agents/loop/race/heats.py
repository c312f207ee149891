"""The race as a strategy. Each heat rewrites the leader, and tests new prompts beside old ones."""

import random
from dataclasses import replace

from agents.loop import panel
from agents.loop.history import FinishedIteration, Heat, History, Prompt
from agents.loop.race.coaching import rewrites
from agents.loop.race.contenders import entrants, qualifying, records_of, winner
from agents.loop.race.posterior import posterior_of
from agents.loop.race.schedule import HeatSize, Schedule
from agents.loop.strategy import Search
from agents.providers.base import Reply, Request
from agents.roles import generator
from agents.roles.crew import ATTEMPTS, Crew, Journal, Stalled, worst
from agents.roles.materials import Reader


class Race:
    def turn(self, crew: Crew, search: Search, history: History) -> History:
        schedule, spent = _schedule(search), _spent(history)
        size = schedule.after(spent, any(each.failed for each in records_of(history).values()))
        assert size is not None
        # Retries count too, so each question has only its share of the calls that are left.
        meter, attempts = _Meter(crew.journal), (schedule.calls - spent) // schedule.cost(size)
        crew = replace(crew, journal=meter, most_attempts=attempts)
        new = rewrites(crew, search, history, size.rewrites) if size.rewrites else []
        entries = _entries(search, history + History(new), size)
        overlong: set[int] = set()
        outcomes = crew.each(lambda entry: _test(crew, search, *entry, overlong), entries)

        rated = [each for each in outcomes if isinstance(each, FinishedIteration)]
        stalls = [each for each in outcomes if isinstance(each, Stalled)]
        # A few lost texts count against their prompts. If most are lost, the model is at fault,
        # unless the race's last calls left it no retries.
        mostly_lost = len(stalls) > len(rated) and (attempts >= ATTEMPTS or not history.iterations)
        if mostly_lost or meter.stalled:
            raise worst(stalls)
        paired = zip(entries, outcomes, strict=True)
        lost = [prompt.number for (prompt, _), each in paired if isinstance(each, Stalled)]
        return History(new, rated, [Heat(len(meter.keys), lost, sorted(overlong))])

    def is_over(self, search: Search, history: History) -> bool:
        return _schedule(search).after(_spent(history)) is None

    def best(self, search: Search, history: History) -> int:
        return winner(history, posterior_of(history, search.brief.target)) or 1


class _Meter:
    """A journal that counts. A replayed call counts as well, since it was paid for once."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.keys: set[str] = set()
        # A request could not be sent, as with too long a persona. No prompt is to blame for that.
        self.stalled = False

    def reply(self, key: str, request: Request) -> Reply:
        self.keys.add(key)
        try:
            return self.journal.reply(key, request)
        except Stalled:
            self.stalled = True
            raise

    def reject(self, key: str, problem: str) -> None:
        self.journal.reject(key, problem)


def _schedule(search: Search) -> Schedule:
    return Schedule.of(search.plan, checks_facts=bool(search.gate and search.gate.passages))


def _spent(history: History) -> int:
    return sum(heat.calls for heat in history.heats)


def _entries(search: Search, history: History, size: HeatSize) -> list[tuple[Prompt, int]]:
    """For each text of the heat, its prompt and its number among that prompt's texts."""
    numbers = [1] * size.texts
    if history.iterations:
        posterior = posterior_of(history, search.brief.target)
        texts_left = _schedule(search).texts_left(_spent(history))
        first = [] if size.rewrites else qualifying(history, posterior, texts_left)
        numbers = [*first, *entrants(history, posterior, size.texts)][: size.texts]
    records = records_of(history)
    return [
        (history.prompts[number - 1], records[number].texts + numbers[: place + 1].count(number))
        for place, number in enumerate(numbers)
    ]


def _test(
    crew: Crew, search: Search, prompt: Prompt, number: int, overlong: set[int]
) -> FinishedIteration | Stalled:
    """The generator sees no other text, and no evaluator has a memory, so tests are independent."""
    plan, brief = search.plan, search.brief
    step = f"{search.name}/prompt-{prompt.number}/text-{number}"
    readers = _readers(search, f"{crew.seed}/{search.name}/{prompt.number}", number)
    try:
        text = generator.write(
            crew, step, brief, prompt.guidance, on_overlong=lambda _: overlong.add(prompt.number)
        )
        ratings = panel.rate(crew, plan, step, brief.claim, text, {}, only=readers)
    except Stalled as stall:
        return stall
    findings = search.gate.inspect(crew, step, text) if search.gate else None
    scores = {each.slug: panel.score(ratings.values(), each.slug) for each in plan.qualities}
    return FinishedIteration(
        prompt.guidance, text, ratings, scores, None, {}, None, findings, prompt.number
    )


def _readers(search: Search, seed: str, number: int) -> list[Reader]:
    """A prompt meets the whole panel in turn, in an order of its own."""
    readers, each = search.plan.readers, _schedule(search).personas
    order = random.Random(seed).sample(readers, len(readers))
    return [order[seat % len(order)] for seat in range((number - 1) * each, number * each)]
