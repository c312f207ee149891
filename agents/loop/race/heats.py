"""The race as a strategy. Each heat rewrites the leader, and tests new prompts beside old ones."""

import random
from dataclasses import dataclass, replace
from zlib import crc32

from agents.loop import panel
from agents.loop.history import FinishedIteration, Heat, History, Prompt
from agents.loop.race.coaching import rewrites
from agents.loop.race.contenders import entrants, qualifying, records_of, winner
from agents.loop.race.meter import Meter
from agents.loop.race.posterior import posterior_of
from agents.loop.race.schedule import HeatSize, Schedule
from agents.loop.strategy import Search
from agents.roles import generator
from agents.roles.crew import Crew, Stalled, worst
from agents.roles.materials import Reader


@dataclass
class Entry:
    """One text of a heat, and then what became of it."""

    prompt: Prompt
    step: str
    readers: list[Reader]
    rated: FinishedIteration | None = None
    stall: Stalled | None = None
    overlong: bool = False

    @property
    def failed(self) -> bool:
        return self.rated is None or bool(self.rated.failures)


class Race:
    def turn(self, crew: Crew, search: Search, history: History) -> History:
        schedule = _schedule(search)
        # Where new prompts lose their texts, older ones show whether the model is at fault.
        retest = bool(history.heats) and len(history.heats[-1].lost) > 1
        size = schedule.after(history.calls, history.doubts, retest)
        assert size is not None
        # Retries count too, so each question has only its share of the calls that are left.
        meter, left = Meter(crew.journal), schedule.calls - history.calls
        attempts = left // schedule.cost(size)
        crew = replace(crew, journal=meter, most_attempts=attempts)
        new = rewrites(crew, search, history, size.rewrites) if size.rewrites else []
        number = len(history.heats) + 1
        # The new prompts go first, since their scores show where the other texts are best spent.
        entries = _tested(crew, search, history + History(new), number, [p.number for p in new])
        if not meter.stalled:
            so_far = history + _outcome(new, entries)
            others = _others(search, so_far, replace(size, texts=size.texts - len(new)))
            entries += _tested(crew, search, so_far, number, others)

        if history.iterations and not meter.stalled:
            # A text that one more attempt might have saved says nothing of its prompt.
            entries = [e for e in entries if not (e.failed and meter.ran_out(e.step, attempts))]
        stalls = [each.stall for each in entries if each.stall]
        if meter.stalled or (not size.rewrites and 2 * len(stalls) > len(entries)):
            raise worst(stalls)
        doubts = any(e.failed for e in entries) and left - len(meter.keys) >= schedule.reserve
        return _outcome(new, entries, len(meter.keys), doubts)

    def is_over(self, search: Search, history: History) -> bool:
        return _schedule(search).after(history.calls) is None

    def best(self, search: Search, history: History) -> int:
        return winner(history, posterior_of(history, search.brief.target)) or 1


def _schedule(search: Search) -> Schedule:
    return Schedule.of(search.plan, checks_facts=bool(search.gate and search.gate.passages))


def _outcome(
    new: list[Prompt], entries: list[Entry], calls: int = 0, doubts: bool = False
) -> History:
    lost = [each.prompt.number for each in entries if each.stall]
    overlong = sorted({each.prompt.number for each in entries if each.overlong})
    rated = [each.rated for each in entries if each.rated]
    return History(new, rated, [Heat(calls, lost, overlong, doubts)])


def _others(search: Search, history: History, size: HeatSize) -> list[int]:
    """The prompt of each text that is not a new prompt's first."""
    if not history.iterations:
        return [1] * size.texts
    posterior = posterior_of(history, search.brief.target)
    texts_left = _schedule(search).texts_left(history.calls)
    first = [] if size.rewrites else qualifying(history, posterior, texts_left)
    return [*first, *entrants(history, posterior, size.texts)][: size.texts]


def _tested(
    crew: Crew, search: Search, history: History, heat: int, numbers: list[int]
) -> list[Entry]:
    """A text for each of these prompts, all at once."""
    personas = _schedule(search).personas
    records, readers, entries = records_of(history), search.plan.readers, []
    for place, number in enumerate(numbers):
        prompt = history.prompts[number - 1]
        earlier = records[number].texts + numbers[:place].count(number)
        # With the guidance in the key, no saved text can pass to another, even if the manager's
        # reply has been erased since.
        text = f"text-{earlier + 1}-{crc32(prompt.guidance.encode()):08x}"
        step = f"{search.name}/prompt-{number}/heat-{heat}/{text}"
        # A prompt meets the whole panel in turn, in an order of its own.
        order = random.Random(f"{crew.seed}/{search.name}/{number}").sample(readers, len(readers))
        seats = range(earlier * personas, (earlier + 1) * personas)
        entries.append(Entry(prompt, step, [order[seat % len(order)] for seat in seats]))
    crew.each(lambda entry: _test(crew, search, entry), entries)
    return entries


def _test(crew: Crew, search: Search, entry: Entry) -> None:
    """The generator sees no other text, and no evaluator has a memory, so tests are independent."""
    plan, brief, prompt, step = search.plan, search.brief, entry.prompt, entry.step
    drafts: list[str] = []
    try:
        text = generator.write(crew, step, brief, prompt.guidance, on_overlong=drafts.append)
        ratings = panel.rate(crew, plan, step, brief.claim, text, {}, only=entry.readers)
    except Stalled as stall:
        entry.stall = stall
    else:
        findings = search.gate.inspect(crew, step, text) if search.gate else None
        scores = panel.scores(plan, ratings.values())
        entry.rated = FinishedIteration(
            prompt.guidance, text, ratings, scores, None, {}, None, findings, prompt.number
        )
    entry.overlong = bool(drafts)
