"""Everything that a refinement is told at launch, apart from each generator's brief."""

from dataclasses import dataclass, field

from agents.roles.crew import VALID_SHARE
from agents.roles.materials import Quality, Reader

# The strategies: Algorithm 1 of Kronfeld et al. (2026), and the race.
PAPER, RACE = "paper", "race"


@dataclass(frozen=True)
class Rules:
    iterations: int = 25
    patience: int = 8
    summary_every: int = 5
    manager_memory: int = 5
    # Fresh texts from each of the first prompt and the best. Zero skips the confirmation.
    confirmation_texts: int = 10
    min_valid_share: float = VALID_SHARE
    strategy: str = PAPER
    # What a race may spend, without its confirmation. It heeds neither iterations nor patience.
    calls_per_generator: int | None = None

    @property
    def is_race(self) -> bool:
        return self.strategy == RACE

    def most_calls(self, panel_size: int) -> int:
        """For one generator that never stops early, where every reply is valid."""
        return self.search_calls(panel_size) + 2 * self.confirmation_texts * (1 + panel_size)

    def search_calls(self, panel_size: int) -> int:
        summaries = self.iterations // self.summary_every * panel_size
        return self.calls_per_generator or self.iterations * (panel_size + 3) + summaries


@dataclass(frozen=True)
class Plan:
    qualities: list[Quality]
    readers: list[Reader]
    rules: Rules
    # They never see an iteration, so no rewrite can have been fitted to them.
    held_out: list[Reader] = field(default_factory=list)

    @property
    def confirmers(self) -> list[Reader]:
        return self.held_out or self.readers

    def quality(self, slug: str) -> Quality:
        return next(quality for quality in self.qualities if quality.slug == slug)
