"""Checking the frame that a run gives to one of these statistics."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.old_paths import keep_old_names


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


keep_old_names(__name__)
