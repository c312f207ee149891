"""Checking the frame that a statistic is given, and giving its tables as JSON."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from analysis.results import Result, records


def checked(frame: pd.DataFrame, labels: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """Those columns alone. `labels` become text, and `measures` numbers or NaN."""
    columns = [*labels, *measures]
    if frame.shape == (0, 0):
        frame = pd.DataFrame(columns=columns)
    if missing := [name for name in columns if name not in frame.columns]:
        raise ValueError(f"There is no column {', '.join(missing)}; give {', '.join(columns)}.")
    frame = frame[columns].reset_index(drop=True)
    for name in labels:
        frame[name] = frame[name].astype(object).fillna("").astype(str)
    for name in measures:
        frame[name] = frame[name].astype(float)
        if np.isinf(frame[name]).any():
            raise ValueError(f"The column {name} holds a number that is not finite.")
    return frame


def as_json(result: Result) -> dict[str, Any]:
    """Plain values that are valid in strict JSON: None, never NaN."""
    tables = {key: records(table) for key, table in result.tables.items()}
    return {**tables, "warnings": list(result.warnings)}
