"""Allowing for the number of tests that were made.

It needs numpy alone: importing scipy.stats would delay each refinement's report by a second.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


def holm(p_values: ArrayLike) -> np.ndarray:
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
    adjusted = np.array(p_values, dtype=float)
    n, order = len(adjusted), np.argsort(adjusted)[::-1]
    adjusted[order] = np.minimum.accumulate(adjusted[order] * (n / np.arange(n, 0, -1)))
    return adjusted.tolist()
