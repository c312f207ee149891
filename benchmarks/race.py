"""The race beside Algorithm 1 and GEPA, on simulated models: python -m benchmarks.race

In each world Algorithm 1 runs by its default rules, and the others get its mean number of calls.
A figure is the true gain of the prompt chosen. The race and GEPA were tuned on seeds from 1,000,
in the first three worlds alone.
"""

import argparse
import random
import sys
from dataclasses import replace
from functools import partial
from statistics import fmean, stdev

from threadpoolctl import threadpool_limits

from agents.loop.confirmation import fresh_score
from agents.loop.gate import Gate
from agents.loop.history import History
from agents.loop.paper import Paper
from agents.loop.plan import RACE, Rules
from agents.loop.race.heats import Race
from agents.loop.race.posterior import posterior_of
from agents.loop.strategy import Search, Strategy
from analysis.evaluation.confirmation import welch_gain
from benchmarks.gepa_search import best_guidance
from benchmarks.scratch import verdict
from benchmarks.simulated_models import SimulatedModels, World, quick_crew, search_in, searched

TUNED = {
    "+1.5, SD 3, ceiling 25": World(1.5, 3, ceiling=25),
    "-1, SD 4": World(-1, 4),
    "0, SD 2": World(0, 2),
}
UNSEEN = {
    "Personas disagree": World(0.5, 3, offset_sd=15, split=5),
    "Ratings at the two ends": World(0.5, 3, two_ends=True),
    "Rare breakthroughs": World(-1, 1, breakthrough=8),
    "Six personas, uneven texts": World(0, 3, personas=6, text_sd=12),
    "Every rewrite helps, little noise": World(1, 0.5, text_sd=2, rating_sd=5),
}
IDLE = {"plain": World(0, 0), "two ends": World(0, 0, two_ends=True)}
IDLE_CALLS = 300
BLOCKED = (0.1, 0.3)
TIMES_THE_GAIN, SHARE_FROM_HALF, MOST_FALSE = 1.4, 0.9, 0.05


class Outcome:
    def __init__(
        self, strategy: Strategy, world: World, seed: int, rules: Rules, gate: Gate | None = None
    ) -> None:
        self.models = SimulatedModels(world, seed)
        self.search: Search = replace(search_in(world, rules), gate=gate)
        self.history: History = searched(strategy, quick_crew(self.models), self.search)
        self.best = self.history.prompts[strategy.best(self.search, self.history) - 1]
        self.gain, self.calls = self.models.gain(self.best.guidance), self.models.calls

    def is_covered(self) -> bool:
        """Whether the race's interval for its winner's change from the first prompt is right."""
        found = posterior_of(self.history, "force").change(self.best.number, since=1)
        return found.low <= self.gain <= found.high

    def is_confirmed(self) -> bool:
        """As in a run of one generator, where no correction for several helps."""
        if self.best.number == 1:
            return False
        crew, plan, brief = quick_crew(self.models), self.search.plan, self.search.brief
        first, best = (
            [
                fresh_score(crew, plan, f"confirm-{each.number}-{draw}", brief, each.guidance).mean
                for draw in range(plan.rules.confirmation_texts)
            ]
            for each in (self.history.prompts[0], self.best)
        )
        return welch_gain(first, best).low > 0


def raced(world: World, seeds: range, calls: int) -> list[Outcome]:
    rules = Rules(strategy=RACE, calls_per_generator=calls)
    return [Outcome(Race(), world, seed, rules) for seed in seeds]


def margin(values: list[float]) -> float:
    return 1.96 * stdev(values) / len(values) ** 0.5


def show(who: str, gains: list[float], runs: list[Outcome] | list[SimulatedModels]) -> None:
    calls = fmean(each.calls for each in runs)
    print(f"  {who:<12}{fmean(gains):5.1f} ± {margin(gains):.1f} from {calls:.0f} calls")


def compare(name: str, world: World, seeds: range) -> list[tuple[str, float, str, float]]:
    paper = [Outcome(Paper(), world, seed, Rules()) for seed in seeds]
    calls = int(fmean(each.calls for each in paper))
    race, half = raced(world, seeds, calls), raced(world, seeds, calls // 2)
    rivals = [SimulatedModels(world, seed) for seed in seeds]
    gains = {
        "Algorithm 1": [each.gain for each in paper],
        "GEPA": [models.gain(best_guidance(models, calls)) for models in rivals],
        "race": [each.gain for each in race],
        "race, half": [each.gain for each in half],
    }
    print(f"\n{name} (simulated)")
    for (who, own), spent in zip(gains.items(), (paper, rivals, race, half), strict=True):
        show(who, own, spent)
    held = [each.is_covered() for each in race if each.best.number > 1]
    print(f"  A rewrite won {len(held)} times, and its interval held its gain {sum(held)} times")
    results = []
    for rival in ("Algorithm 1", "GEPA"):
        leads = [ours - theirs for ours, theirs in zip(gains["race"], gains[rival], strict=True)]
        upper = fmean(leads) + margin(leads)
        results.append((f"{name}: upper end of the lead over {rival}", upper, "at least", 0))
    if name in TUNED:
        for who, target in (("race", TIMES_THE_GAIN), ("race, half", SHARE_FROM_HALF)):
            ratio = fmean(gains[who]) / fmean(gains["Algorithm 1"])
            results.append((f"{name}: {who}, times Algorithm 1", ratio, "at least", target))
    return results


def with_a_gate(seeds: range, blocked: float) -> None:
    """What it costs the race to show that its winner passes."""
    name, world = next(iter(TUNED.items()))
    gates = [
        Gate("", 35, toxicity=partial(_chance, seed), max_toxicity=1 - blocked) for seed in seeds
    ]
    paper = [Outcome(Paper(), world, seed, Rules(), gates[seed]) for seed in seeds]
    rules = Rules(strategy=RACE, calls_per_generator=int(fmean(each.calls for each in paper)))
    race = [Outcome(Race(), world, seed, rules, gates[seed]) for seed in seeds]
    print(f"\n{name}, and the gate blocks {blocked:.0%} of texts at random (simulated)")
    show("Algorithm 1", [each.gain for each in paper], paper)
    show("race", [each.gain for each in race], race)


def _chance(seed: int, text: str) -> float:
    return random.Random(f"{seed}/gate/{text}").random()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    seeds = parser.parse_args().seeds
    threadpool_limits(1)
    worlds = (TUNED | UNSEEN).items()
    results = [each for name, world in worlds for each in compare(name, world, range(seeds))]
    for blocked in BLOCKED:
        with_a_gate(range(seeds), blocked)
    for name, world in IDLE.items():
        false = fmean(map(Outcome.is_confirmed, raced(world, range(2 * seeds), IDLE_CALLS)))
        label = f"Rewrites do nothing, {name}: percent confirmed"
        results.append((label, 100 * false, "at most", 100 * MOST_FALSE))
    print()
    sys.exit(verdict(*results))


if __name__ == "__main__":
    main()
