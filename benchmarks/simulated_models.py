"""Simulated writers, readers and managers, in which every prompt's true quality is known."""

import json
import math
import random
import re
from dataclasses import dataclass
from statistics import fmean

from agents.loop.history import History, Prompt
from agents.loop.plan import Plan, Rules
from agents.loop.strategy import Search, Strategy
from agents.providers.base import Reply, Request
from agents.roles.crew import Crew, Question
from agents.roles.materials import Brief, Quality, Reader
from agents.roles.prompts import TEMPLATES

FIRST = "<guidance first>"
BASE, FULL_FEEDBACK = 45, 18


@dataclass(frozen=True)
class World:
    # The mean and SD of the change that a rewrite makes to a prompt's quality.
    trend: float
    step: float
    # With one, the trend shrinks with the root of the ratings that the rewrite drew on, below 18,
    # and an improvement shrinks with the share of the way to the ceiling that is left.
    ceiling: float | None = None
    # One rewrite in ten adds this as well.
    breakthrough: float = 0
    text_sd: float = 6
    rating_sd: float = 15
    personas: int = 18
    offset_sd: float = 10
    # The SD of what a rewrite gains with one half of the panel, and loses with the other.
    split: float = 0
    # Every rating is 0 or 100, with the chance that gives its mean.
    two_ends: bool = False


class SimulatedModels:
    """Also a journal. A reply follows from its call's key, so their order changes nothing."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.seed, self.calls = world, seed, 0
        draw = random.Random(f"{seed}/panel")
        offsets = [draw.gauss(0, world.offset_sd) for _ in range(world.personas)]
        self.offsets = [each - fmean(offsets) for each in offsets]
        # By the wording of a guidance or a text: its quality, and its lean to one half.
        self.truth = {FIRST: (0.0, 0.0)}
        self.mediated: dict[str, int] = {}

    def gain(self, guidance: str) -> float:
        return self.truth[guidance][0]

    def write(self, key: str, guidance: str) -> str:
        (quality, lean), draw, text = self.truth[guidance], self._call(key), f"<text {key}>"
        self.truth[text] = draw.gauss(quality, self.world.text_sd), lean
        return text

    def rate(self, key: str, text: str, seat: int) -> int:
        (quality, lean), draw = self.truth[text], self._call(key)
        mean = BASE + quality + self.offsets[seat] + lean * (-1) ** seat
        if self.world.two_ends:
            return 100 * (draw.uniform(0, 100) < mean)
        return min(100, max(0, round(draw.gauss(mean, self.world.rating_sd))))

    def rewrite(self, key: str, guidance: str, ratings: int) -> str:
        world, (quality, lean), draw = self.world, self.truth[guidance], self._call(key)
        informed = math.sqrt(min(1, ratings / FULL_FEEDBACK)) if world.ceiling else 1
        change = draw.gauss(world.trend * informed, world.step)
        change += world.breakthrough * (draw.random() < 0.1)
        if world.ceiling and change > 0:
            change *= min(1, 1 - quality / world.ceiling)
        self.truth[new := f"<guidance {key}>"] = quality + change, draw.gauss(lean, world.split)
        return new

    def reply(self, key: str, request: Request) -> Reply:
        return Reply(json.dumps(self._content(key, request)), "complete", "simulated")

    def reject(self, key: str, problem: str) -> None:
        raise AssertionError(f"{key}: {problem}")

    def _call(self, key: str) -> random.Random:
        self.calls += 1
        return random.Random(f"{self.seed}/{key}")

    def _content(self, key: str, request: Request) -> dict[str, object]:
        step, user = key.partition(f"/{request.role}/")[0], request.user
        match request.role:
            case "generator":
                return {"reply": self.write(key, _after("Guidance: ", user))}
            case "evaluator":
                seat = int(_after("The reader: ", request.system).strip("<>"))
                score = self.rate(key, _after("Reply to rate: ", user), seat)
                return {"force": {"good": [f"<point {key}>"], "bad": ["Flat."], "score": score}}
            case "mediator":
                self._call(key)
                self.mediated[step] = user.count("<point ")
                return {"force": {"good": [1], "bad": [1]}}
            case "manager":
                guidance = _after("current guidance: ", user)
                return {"guidance": self.rewrite(key, guidance, self.mediated[step])}
        self._call(key)
        return {"summary": "Nothing new."}


def _after(label: str, prompt: str) -> str:
    return re.search(f"{label}(<.*?>)", prompt)[1]


class QuickCrew(Crew):
    """Sends the same prompts under the same keys, with no agents, threads or checks of format."""

    def ask(self, question: Question, step: str, who: str = "") -> object:
        key = "/".join(filter(None, (step, question.role, who, "attempt-1")))
        return question.read(json.loads(self.journal.reply(key, self._request(question)).text))

    def each(self, work, items):
        return list(map(work, items))


def search_in(world: World, rules: Rules) -> Search:
    readers = [Reader(f"p{seat}", f"<{seat}>", [], []) for seat in range(world.personas)]
    plan = Plan([Quality("force", "Force", "")], readers, rules)
    return Search(plan, "g", Brief("A claim.", "", "Plain", "Plain", 35, "force"))


def quick_crew(models: SimulatedModels) -> Crew:
    return QuickCrew(models, TEMPLATES, models.seed)


def searched(strategy: Strategy, crew: Crew, search: Search) -> History:
    history = History([Prompt(1, None, FIRST)])
    while not history.iterations or not strategy.is_over(search, history):
        history += strategy.turn(crew, search, history)
    return history
