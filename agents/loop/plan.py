"""Everything that a refinement is told at launch, apart from each generator's brief."""

from dataclasses import dataclass, field

from agents.roles.crew import VALID_SHARE
from agents.roles.materials import Quality, Reader


@dataclass(frozen=True)
class Rules:
    iterations: int = 25
    patience: int = 8
    summary_every: int = 5
    manager_memory: int = 5
    # Fresh texts from each of the first prompt and the best. Zero skips the confirmation.
    confirmation_texts: int = 10
    min_valid_share: float = VALID_SHARE

    def most_calls(self, panel_size: int) -> int:
        """For one generator that never stops early, where every reply is valid."""
        summaries = self.iterations // self.summary_every * panel_size
        confirming = 2 * self.confirmation_texts * (1 + panel_size)
        return self.iterations * (panel_size + 3) + summaries + confirming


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
