"""What a fidelity test keeps from its launch."""

from dataclasses import dataclass

from agents.roles.materials import Reader
from agents.runs.inputs import Inputs


@dataclass(frozen=True)
class HeldOutPost:
    post: str
    # By the author of the persona that is asked.
    own: bool


class FidelityInputs(Inputs):
    panel: str
    panel_id: int
    posts_each: int
    # At least one is. Only this is known of a run whose readers do not say.
    invented: bool
    # The pseudonyms of the personas with no posts to test on.
    untested: list[str]
    readers: list[Reader]
    # For each reader.
    tests: list[list[HeldOutPost]]
