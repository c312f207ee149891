"""A generator's finished iterations, and all that follows from them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from agents.loop.gate import Findings
from agents.loop.plan import Rules
from agents.roles.materials import KpiRating, Memory, Points, Rewrite, Score


@dataclass(frozen=True)
class FinishedIteration:
    """One iteration. What a role failed to give is absent or None, and never a default."""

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

    @property
    def failures(self) -> list[str]:
        return self.findings.failures() if self.findings else []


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
