"""Each annotator's offset: how much higher they rate than others would rate the same texts."""

import pandas as pd

from analysis.judgments import natural_key
from analysis.ratings.offsets import Layout, Model
from analysis.ratings.rows import by_kpi
from analysis.results import Result, Warnings, stacked

COLUMNS = ("kpi", "annotator", "n", "offset", "raw_mean")

UNSHARED = (
    "No text was rated twice, so the offsets rest on each annotator having had a like mix of texts."
)


def annotator_offsets(rows: pd.DataFrame) -> Result:
    """From prepared ratings. A KPI's offsets average 0."""
    warnings, parts = Warnings(), []
    for kpi, own in by_kpi(rows):
        model = Model.fitted(Layout.of(own))
        table = own.groupby("annotator", sort=False)["rating"].agg(n="size", raw_mean="mean")
        table = table.assign(kpi=kpi, offset=model.offsets)
        parts.append(table.loc[sorted(table.index, key=natural_key)].reset_index())
        if len(table) > 1 and not own.duplicated(["claim", "text"]).any():
            warnings.add(UNSHARED, kpi=kpi)
    return Result({"annotator_offsets": stacked(parts, COLUMNS)}, warnings.lines())
