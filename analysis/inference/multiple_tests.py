"""Allowing for the number of tests that were made."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats


def holm(p_values: Sequence[float] | np.ndarray | pd.Series) -> np.ndarray:
    """Holm's adjustment over the tests that could be made. NaN stays NaN."""
    p = np.array(p_values, dtype=float)
    order = np.argsort(p)[: np.isfinite(p).sum()]
    p[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return p


def benjamini_hochberg(p_values: Sequence[float]) -> list[float]:
    """p-values adjusted for the false discovery rate, in the order given."""
    for p in p_values:
        if not 0 <= p <= 1:
            raise ValueError(f"a p-value must lie between 0 and 1, not {p}")
    return [float(p) for p in stats.false_discovery_control(np.asarray(p_values, dtype=float))]
