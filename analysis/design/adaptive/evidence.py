"""What a study's judgments so far say of its texts, judged or not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.judgments import for_ranking, natural_key, prepare, texts_of
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.model import Fit, fit_effects
from analysis.ranking.scope import ClaimScope, claim_scopes


class Text(NamedTuple):
    claim: str
    id: str
    technique: str = ""
    style: str = ""


@dataclass(frozen=True, eq=False)
class Evidence:
    layout: Layout
    # By KPI.
    fits: Mapping[str, Fit]
    # False for a text that was judged and is no longer on offer.
    offered: np.ndarray

    @cached_property
    def scopes(self) -> dict[str, dict[str, ClaimScope]]:
        """By KPI and judged claim."""
        return {kpi: claim_scopes(fit) for kpi, fit in self.fits.items()}

    def candidates(self, claim: str) -> tuple[np.ndarray, np.ndarray]:
        """The claim's offered texts: their places from its first text, and their ids."""
        if claim not in self.layout.claims:
            raise ValueError(f"The claim {claim!r} has no texts.")
        span = self.layout.claims[claim]
        places = np.flatnonzero(self.offered[span])
        return places, self.layout.texts["text"].to_numpy()[span][places]


def weigh_evidence(texts: Iterable[Text], judgments: pd.DataFrame, kpis: Sequence[str]) -> Evidence:
    """Fit the effects model for each KPI, over all claims, as the report does.

    `texts` are those that may still be shown. `judgments` are exported rows, and may be empty.
    """
    if isinstance(kpis, str) or not kpis:
        raise ValueError("kpis must be a list of at least one KPI.")
    rows = [[("" if cell is None else str(cell)) for cell in Text(*text)] for text in texts]
    offered = pd.DataFrame(rows, columns=["claim", "text", "technique", "style"])
    if offered.empty:
        raise ValueError("There are no texts to allocate.")
    for _, twice in offered[offered.duplicated(["claim", "text"])].head(1).iterrows():
        raise ValueError(f"Text {twice['text']!r} of claim {twice['claim']!r} is listed twice.")
    frame = for_ranking(prepare(judgments)[0])
    every = pd.concat([offered.assign(offered=True), texts_of(frame).assign(offered=False)])
    every = every.drop_duplicates(["claim", "text"])
    keys = [tuple(map(natural_key, ids)) for ids in zip(every["claim"], every["text"], strict=True)]
    every = every.iloc[sorted(range(len(keys)), key=keys.__getitem__)].reset_index(drop=True)
    layout = Layout(every.drop(columns="offered"))
    fits = {
        str(kpi): fit_effects(layout, layout.comparisons(frame[frame["kpi"] == str(kpi)]))
        for kpi in kpis
    }
    return Evidence(layout, fits, every["offered"].to_numpy(dtype=bool))
