"""A generator's finished iterations, and all that follows from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from agents.loop.gate import Findings
from agents.loop.plan import Rules
from agents.roles.materials import KpiRating, Memory, Points, Rewrite, Score


@dataclass(frozen=True)
class FinishedIteration:
    """One rated text. What a role failed to give is absent or None, and never a default."""

    # The guidance that produced the text.
    guidance: str
    text: str
    # By persona, then by KPI.
    ratings: dict[str, dict[str, KpiRating]]
    scores: dict[str, Score]
    feedback: dict[str, Points] | None
    summaries: dict[str, str]
    rewrite: str | None
    findings: Findings | None = None
    # The number of the prompt with that guidance.
    prompt: int = 1

    @property
    def failures(self) -> list[str]:
        return self.findings.failures() if self.findings else []


@dataclass(frozen=True)
class Prompt:
    # From 1, in the order in which they were written.
    number: int
    # The number of the prompt that it is a rewrite of.
    parent: int | None
    guidance: str


@dataclass(frozen=True)
class Heat:
    """What a turn of a race leaves beside its prompts and texts."""

    # Those that were made, with every retry.
    calls: int
    # The prompt of each text that was not written, or that too few personas rated.
    lost: list[int]
    # The prompts of which a draft was too long.
    overlong: list[int]
    # A text failed while calls were left for a winner to show that its own pass.
    doubts: bool


@dataclass(frozen=True)
class History:
    """All that a generator's search has done, or what one turn adds to that."""

    prompts: list[Prompt]
    iterations: list[FinishedIteration] = field(default_factory=list)
    heats: list[Heat] = field(default_factory=list)

    def __add__(self, later: "History") -> "History":
        return History(
            self.prompts + later.prompts,
            self.iterations + later.iterations,
            self.heats + later.heats,
        )

    @property
    def calls(self) -> int:
        return sum(heat.calls for heat in self.heats)

    @property
    def doubts(self) -> bool:
        return any(heat.doubts for heat in self.heats)

    def texts_of(self, prompt: int) -> list[FinishedIteration]:
        return [each for each in self.iterations if each.prompt == prompt]


def best_index(means: Sequence[float], blocked: Collection[int] = ()) -> int | None:
    """None if the gate has blocked every iteration.

    A tie goes to the earlier one: only a strictly higher mean is an improvement.
    """
    passed = (index for index in range(len(means)) if index not in blocked)
    return max(passed, key=means.__getitem__, default=None)


def should_stop(means: Sequence[float], rules: Rules, blocked: Collection[int] = ()) -> bool:
    since_best = len(means) - 1 - (best_index(means, blocked) or 0)
    return len(means) >= rules.iterations or since_best >= rules.patience


def memory_of(pseudonym: str, history: Sequence[FinishedIteration]) -> Memory:
    memory = Memory()
    for past in history:
        if pseudonym in past.summaries:
            memory = Memory(past.summaries[pseudonym])
        elif pseudonym in past.ratings:
            memory = remember(memory, past.text, past.ratings[pseudonym])
    return memory


def remember(memory: Memory, text: str, ratings: dict[str, KpiRating]) -> Memory:
    return Memory(memory.summary, (*memory.recent, (text, ratings)))


def recent_rewrites(
    history: Sequence[FinishedIteration],
    means: Sequence[float],
    limit: int,
    blocked: Collection[int] = (),
) -> list[Rewrite]:
    """`means` ends with the iteration under way, which tried the last rewrite."""
    rewrites = [
        Rewrite(past.rewrite, mean, tried_in in blocked)
        for tried_in, (past, mean) in enumerate(zip(history, means[1:], strict=True), start=1)
        if past.rewrite is not None
    ]
    return rewrites[-limit:]
