"""What a calibration keeps from its launch: all that the panel will see."""

from dataclasses import dataclass

from agents.kinds.readers import distinct_names
from agents.models import Run
from agents.roles.materials import Quality, Reader
from agents.runs.inputs import Inputs


@dataclass(frozen=True)
class Wording:
    """A claim or a text."""

    id: int
    key: str
    text: str


@dataclass(frozen=True)
class SampledPair:
    claim: Wording
    first: Wording
    second: Wording

    @property
    def wordings(self) -> tuple[str, str, str]:
        return self.claim.text, self.first.text, self.second.text


class CalibrationInputs(Inputs):
    panel: str
    panel_id: int
    readers: list[Reader]
    qualities: list[Quality]
    max_pairs: int
    pairs: list[SampledPair]
    # Of the study's judged pairs: those that could be sampled, and those that could not.
    pairs_available: int
    pairs_unusable: int

    @property
    def calls_planned(self) -> int:
        return 2 * len(self.pairs) * len(self.readers)


def kpi_names(run: Run) -> dict[str, str]:
    return distinct_names(CalibrationInputs.of(run).qualities)
