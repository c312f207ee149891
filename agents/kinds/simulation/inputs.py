"""What a simulation keeps from its launch."""

from dataclasses import dataclass

from agents.roles.materials import Reader
from agents.runs.inputs import Inputs


@dataclass(frozen=True)
class RefinedClaim:
    """With the wording that the generators answered, whatever it is now."""

    id: int
    key: str
    text: str
    stance: str


class SimulationInputs(Inputs):
    claims: list[RefinedClaim]
    # Each KPI's slug and question. A list, since PostgreSQL reorders a JSON object's keys.
    questions: list[tuple[str, str]]
    texts_each: int
    max_characters: int
    panel: str
    # None for the refinement's own personas.
    panel_id: int | None
    readers: list[Reader]
