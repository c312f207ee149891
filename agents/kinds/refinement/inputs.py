"""What a refinement keeps from its launch. Each generator keeps its own brief."""

from agents.checks.gates import CheckedInputs
from agents.loop.plan import Plan, Rules
from agents.roles.materials import Quality, Reader
from agents.runs.inputs import Inputs

TEXTS_PER_PROMPT = 4
# From one prompt, in any run that follows a refinement.
MOST_TEXTS_EACH = 1_000


class FollowUpInputs(Inputs):
    """Of a run that follows a refinement."""

    # Their ids. None is all that the refinement finished.
    chosen_claims: list[int] | None = None


class SourceStudyInputs(CheckedInputs, FollowUpInputs):
    """Of a run that writes a by-source study: a validation, or a later round of refinement."""

    texts_each: int = TEXTS_PER_PROMPT
    # Accept the texts unread, and open the study.
    approve: bool = False


class RefinementInputs(SourceStudyInputs):
    panel: str
    # None for a run that stored only the panel's name.
    panel_id: int | None = None
    qualities: list[Quality]
    readers: list[Reader]
    held_out: list[Reader] = []
    rules: Rules
    round: int = 1
    # The ids of the studies whose feedback a later round was given.
    feedback_studies: list[int] = []
    # The keys of its claims on which those studies had no pair.
    claims_without_feedback: list[str] = []

    @property
    def plan(self) -> Plan:
        return Plan(self.qualities, self.readers, self.rules, self.held_out)
