"""What a simulation keeps from its launch."""

from dataclasses import dataclass

from agents.kinds.conditions import Selection
from agents.roles.materials import Reader
from agents.runs.inputs import Inputs


@dataclass(frozen=True)
class RatedClaim:
    """With the wording that its texts answered, whatever it is now."""

    id: int
    key: str
    text: str
    stance: str


class SimulationInputs(Inputs):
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


def arm_code(selection: Selection, condition: str) -> str:
    """Stands for a topic's condition in ratings and calls' keys, where its name may not fit."""
    return f"condition-{selection.names.index(condition) + 1}"
