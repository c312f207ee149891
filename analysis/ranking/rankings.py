"""Texts ranked within each claim and KPI, from all annotators' choices together."""

from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.conventions import Z_95
from analysis.judgments import groups
from analysis.ranking.bradley_terry import average_ranks, fit_strengths, standard_errors
from analysis.ranking.comparisons import Comparisons
from analysis.results import Result, Warnings

JSON_COLUMNS = ("claim", "kpi", "text", "component", "copeland", "strength", "low", "high")
COLUMNS = (*JSON_COLUMNS, "rank", "n_pairs")

UNCONNECTED = (
    "The texts fall into unconnected groups, with no comparison between them. In the plain "
    "rankings each component is ranked alone, and no strength compares across components."
)


class Place(NamedTuple):
    text: Any
    component: int
    copeland: int
    strength: float
    low: float
    high: float
    rank: int
    n_pairs: int


def rankings(judgments: pd.DataFrame) -> Result:
    """Pooled Bradley-Terry strengths from prepared judgments, best first in each component."""
    rows = []
    warnings = Warnings()
    for (claim, kpi), choices in groups(judgments, COLUMNS[:2]):
        places = ranked(Comparisons.of(choices))
        if places[-1].component > 1:
            warnings.add(UNCONNECTED, claim=claim, kpi=kpi)
        rows += [(claim, kpi, *place) for place in places]
    return Result({"rankings": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())


def ranked(pooled: Comparisons) -> list[Place]:
    """By component, and best first in each."""
    rows = []
    for component, part in enumerate(pooled.split(pooled.components()[pooled.left] - 1), 1):
        strengths = fit_strengths(part)
        margins = Z_95 * standard_errors(part, strengths)
        # Tied texts share the best of their places: 1, 1, 3.
        places = average_ranks(-strengths)
        ranks = np.searchsorted(np.sort(places), places) + 1
        texts = map(
            Place,
            part.texts,
            repeat(component),
            part.copeland(),
            strengths,
            strengths - margins,
            strengths + margins,
            ranks,
            part.appearances(),
        )
        rows += sorted(texts, key=lambda place: place.rank)
    return rows
