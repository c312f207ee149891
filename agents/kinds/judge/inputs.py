"""What a model as judge keeps from its launch: all that it will see, and the texts' conditions."""

from collections.abc import Sequence
from dataclasses import dataclass

from agents.kinds.readers import distinct_names
from agents.models import Run
from agents.roles.materials import Quality, Reader
from agents.runs.inputs import Inputs

# The kinds of run that have these inputs. They differ only in how they choose their pairs.
JUDGE_KIND, CALIBRATION_KIND = KINDS = "judge", "calibration"


@dataclass(frozen=True)
class Wording:
    """A claim or a text. A model is shown only its `text`."""

    id: int
    key: str
    text: str
    condition: str = ""


@dataclass(frozen=True)
class SampledPair:
    claim: Wording
    first: Wording
    second: Wording
    # The slugs of the KPIs that it asks, where those are not all the run's.
    kpis: tuple[str, ...] = ()
    # "high" or "low" if it was picked for a validation. A ranking then leaves it out.
    pair_type: str = "ordinary"

    @property
    def wordings(self) -> tuple[str, str, str]:
        return self.claim.text, self.first.text, self.second.text

    @property
    def ids(self) -> tuple[int, int]:
        return self.first.id, self.second.id


class JudgeInputs(Inputs):
    # With no panel, the model judges by a rubric.
    panel: str = ""
    panel_id: int | None = None
    readers: list[Reader] = []
    qualities: list[Quality]
    # The rest of a rubric: the study's questions by KPI, and the researcher's own words.
    questions: dict[str, str] = {}
    guidance: str = ""
    ties: bool = False
    max_pairs: int
    pairs: list[SampledPair]
    # Of the pairs on offer: those that could be sampled, and those that could not.
    pairs_available: int
    pairs_unusable: int

    @property
    def voices(self) -> Sequence[Reader | None]:
        """Who answers each pair: every persona, or the model as itself."""
        return self.readers or [None]

    @property
    def judge(self) -> str:
        """What sentences call it."""
        return "panel" if self.readers else "model"

    @property
    def calls_planned(self) -> int:
        return 2 * len(self.pairs) * len(self.voices)

    @property
    def pairs_a_step(self) -> int:
        """It sets the calls' keys, so a stored run needs it unchanged."""
        return 10 if self.readers else 25

    def asked_of(self, pair: SampledPair) -> list[Quality]:
        return [each for each in self.qualities if not pair.kpis or each.slug in pair.kpis]


def kpi_names(run: Run) -> dict[str, str]:
    return distinct_names(JudgeInputs.of(run).qualities)
