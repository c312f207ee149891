"""Texts ranked within each claim and KPI, from all annotators' choices together."""

from itertools import repeat

import numpy as np
import pandas as pd

from analysis.bradley_terry import average_ranks, fit_strengths, standard_errors
from analysis.comparisons import Comparisons
from analysis.judgments import groups
from analysis.results import Z_95, Result, Warnings

JSON_COLUMNS = ("claim", "kpi", "text", "component", "copeland", "strength", "low", "high")
COLUMNS = (*JSON_COLUMNS, "rank", "n_pairs")

UNCONNECTED = (
    "The texts fall into unconnected groups, with no comparison between them. Each component "
    "is ranked alone, and strengths from different components cannot be compared."
)


def rankings(judgments: pd.DataFrame) -> Result:
    """Pooled Bradley-Terry strengths from prepared judgments, best first in each component."""
    rows = []
    warnings = Warnings()
    for (claim, kpi), choices in groups(judgments, COLUMNS[:2]):
        pooled = Comparisons.of(choices)
        component_of_pair = pooled.components()[pooled.left]
        if component_of_pair.max() > 1:
            warnings.add(UNCONNECTED, claim=claim, kpi=kpi)
        for component in range(1, component_of_pair.max() + 1):
            part = pooled.where(component_of_pair == component)
            strengths = fit_strengths(part)
            margins = Z_95 * standard_errors(part, strengths)
            # Tied texts share the best of their places: 1, 1, 3.
            places = average_ranks(-strengths)
            ranks = np.searchsorted(np.sort(places), places) + 1
            texts = zip(
                repeat(claim),
                repeat(kpi),
                part.texts,
                repeat(component),
                part.copeland(),
                strengths,
                strengths - margins,
                strengths + margins,
                ranks,
                part.appearances(),
            )
            rows += sorted(texts, key=lambda row: row[COLUMNS.index("rank")])
    return Result({"rankings": pd.DataFrame(rows, columns=COLUMNS)}, warnings.lines())
