"""What a refinement asks of a way to search for a better prompt."""

from dataclasses import dataclass
from typing import Protocol

from agents.loop.gate import Gate
from agents.loop.history import History
from agents.loop.plan import Plan
from agents.roles.crew import Crew
from agents.roles.materials import Brief
from agents.roles.refining.human_feedback import HumanFeedback


@dataclass(frozen=True)
class Search:
    """What stays the same while one generator is refined."""

    plan: Plan
    # How the keys of its calls begin.
    name: str
    brief: Brief
    gate: Gate | None = None
    human_feedback: HumanFeedback | None = None


class Strategy(Protocol):
    """It keeps no state, so a run can stop between any two calls and go on in another process."""

    def turn(self, crew: Crew, search: Search, history: History) -> History:
        """What the next calls add. The same journal gives the same result."""

    def is_over(self, search: Search, history: History) -> bool: ...

    def best(self, search: Search, history: History) -> int:
        """The number of the prompt that it chooses now. That is 1 where the first stands."""
