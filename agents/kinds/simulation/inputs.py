"""What a simulation keeps from its launch."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from agents.checks.gates import CheckedInputs
from agents.kinds.conditions import Selection
from agents.kinds.refinement.inputs import FollowUpInputs
from agents.roles.materials import Reader


@dataclass(frozen=True)
class RatedClaim:
    """With the wording that its texts answered, whatever it is now."""

    id: int
    key: str
    text: str
    stance: str


class SimulationInputs(CheckedInputs, FollowUpInputs):
    """Its checks are its refinement's. A topic's own texts were approved, and have none."""

    claims: list[RatedClaim]
    # Each KPI's slug and question. A list, since PostgreSQL reorders a JSON object's keys.
    questions: list[tuple[str, str]]
    # Of the texts that it writes, after a refinement.
    texts_each: int = 0
    max_characters: int = 0
    panel: str
    # None for the refinement's own personas.
    panel_id: int | None
    readers: list[Reader]
    # With no refinement: the topic's texts, and each KPI's name by its slug.
    selection: Selection | None = None
    kpi_names: dict[str, str] = {}

    @property
    def chosen(self) -> Selection:
        assert self.selection is not None
        return self.selection

    def call_name(self, claim_id: int) -> str:
        """How the keys of the calls on a claim begin, and its name as a stalled item."""
        return self._call_names[claim_id]

    def claims_among(self, items: Collection[str]) -> set[int]:
        return {pk for pk, name in self._call_names.items() if name in items}

    @cached_property
    def _call_names(self) -> dict[int, str]:
        return {claim.id: f"claim-{place}" for place, claim in enumerate(self.claims, start=1)}


def arm_code(selection: Selection, condition: str) -> str:
    """Stands for a topic's condition in ratings and calls' keys, where its name may not fit."""
    return f"condition-{selection.names.index(condition) + 1}"
