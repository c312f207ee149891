"""What an analysis by theme keeps from its launch, and what it finds."""

from dataclasses import dataclass
from typing import Any

from agents.kinds.refinement.inputs import FollowUpInputs
from agents.runs.inputs import Results

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Curve:
    """One generator's target mean in each iteration."""

    kpi: str
    # Empty for a claim with none.
    theme: str
    claim: str
    scores: list[float]


class ThemeInputs(FollowUpInputs):
    top: int
    window: int
    # Names by key.
    themes: dict[str, str]
    curves: list[Curve]


class ThemeResults(Results):
    """The tables of `analysis.evaluation.themes.by_theme`."""

    curves: Rows = []
    peaks: Rows = []
    deltas: Rows = []
    theme_tests: Rows = []
    theme_pairs: Rows = []
    warnings: list[str] = []

    @property
    def is_computed(self) -> bool:
        return bool(self.model_fields_set)
