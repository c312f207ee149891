"""A generator's finished iterations, and all that follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.loop.plan import Rules
from agents.roles.materials import Memory, Points, Rewrite, Score, Verdict


@dataclass(frozen=True)
class Round:
    """One iteration. What a role failed to give is absent or None, and never a default."""

    # The guidance that produced the text.
    guidance: str
    text: str
    # By persona, then by KPI.
    ratings: dict[str, dict[str, Verdict]]
    scores: dict[str, Score]
    feedback: dict[str, Points] | None
    summaries: dict[str, str]
    rewrite: str | None


def best_index(means: Sequence[float]) -> int:
    """A tie goes to the earlier iteration: only a strictly higher mean is an improvement."""
    return means.index(max(means))


def should_stop(means: Sequence[float], rules: Rules) -> bool:
    since_best = len(means) - 1 - best_index(means)
    return len(means) >= rules.iterations or since_best >= rules.patience


def memory_of(pseudonym: str, history: Sequence[Round]) -> Memory:
    memory = Memory()
    for past in history:
        if pseudonym in past.summaries:
            memory = Memory(past.summaries[pseudonym])
        elif pseudonym in past.ratings:
            memory = remember(memory, past.text, past.ratings[pseudonym])
    return memory


def remember(memory: Memory, text: str, verdicts: dict[str, Verdict]) -> Memory:
    return Memory(memory.summary, (*memory.recent, (text, verdicts)))


def recent_rewrites(history: Sequence[Round], means: Sequence[float], limit: int) -> list[Rewrite]:
    """`means` ends with the iteration under way, which tried the last rewrite."""
    rewrites = [
        Rewrite(past.rewrite, mean)
        for past, mean in zip(history, means[1:], strict=True)
        if past.rewrite is not None
    ]
    return rewrites[-limit:]
