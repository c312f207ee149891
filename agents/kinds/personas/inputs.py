"""What the building of a panel keeps from its launch, and what it finds."""

from agents.material.sampling import Material, Sizes
from agents.runs.inputs import Inputs, Results


class BuildingInputs(Inputs):
    post_set: int
    # The panel's.
    name: str
    audience: str
    subject: str
    sizes: Sizes
    material: list[Material]
    warnings: list[str]


class BuildingResults(Results):
    # The pseudonyms of the authors for whom the model wrote no usable summary.
    unsummarised: list[str] = []
    # By pseudonym, those that a cancelled run had paid for. It builds no panel.
    kept_summaries: dict[str, str] = {}
