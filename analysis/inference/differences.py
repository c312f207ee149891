"""A mean difference, with an interval that allows for what its observations share."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

_NO_SPREAD = "the differences do not vary"


class Difference(NamedTuple):
    """With a 95% interval and two-sided p, or else NaN and a `reason`."""

    value: float
    low: float = np.nan
    high: float = np.nan
    p: float = np.nan
    reason: str = ""


def over_claims(differences: pd.Series) -> Difference:
    """Student's t, on one difference for each claim."""
    values = differences.dropna().to_numpy(dtype=float)
    mean = float(values.mean()) if len(values) else np.nan
    if len(values) < 2:
        return Difference(mean, reason="it needs at least two claims")
    if not _varies(values):
        return Difference(mean, reason=_NO_SPREAD)
    return _student(mean, values.var(ddof=1) / len(values), len(values) - 1)


def over_personas_and_claims(cells: pd.DataFrame) -> Difference:
    """From a table of differences with a row for each persona and a column for each claim.

    Personas and claims are crossed random effects, estimated by moments. A variance that comes
    out negative counts as zero. Cells may be missing.

    The degrees of freedom are one less than the personas or the claims, whichever are fewer.
    Satterthwaite's would be too many just when a few claims happen to agree.
    """
    table = cells.to_numpy(dtype=float, na_value=np.nan)
    gaps = np.isnan(table)
    table = table[~gaps.all(axis=1)][:, ~gaps.all(axis=0)]
    present = ~np.isnan(table)
    values, n = table[present], int(present.sum())
    mean = float(values.mean()) if n else np.nan
    residual_freedom = n - sum(table.shape) + 1
    if min(table.shape) < 2 or residual_freedom < 1:
        return Difference(mean, reason="it needs two personas who both rated two claims")
    if not _varies(values):
        return Difference(mean, reason=_NO_SPREAD)

    groupings = np.nonzero(present)
    personas, claims = groupings
    # Claims' means come out first, since a dummy for each would take time in their cube.
    both = pd.DataFrame(np.column_stack([values, np.eye(len(table))[personas]]))
    within = (both - both.groupby(claims).transform("mean")).to_numpy()
    residuals = within[:, 0] - within[:, 1:] @ np.linalg.lstsq(within[:, 1:], within[:, 0])[0]
    residual = residuals @ residuals / residual_freedom / n
    # Each grouping's cluster-robust variance of the mean holds the residual's share once.
    variance = residual
    for group, size in zip(groupings, table.shape, strict=True):
        clustered = size / (size - 1) * (np.bincount(group, values - mean) ** 2).sum() / n**2
        variance += max(0, clustered - residual)
    return _student(mean, variance, min(table.shape) - 1)


def _student(mean: float, variance: float, freedom: float) -> Difference:
    error = np.sqrt(variance)
    margin = float(special.stdtrit(freedom, 0.975) * error)
    p = float(2 * special.stdtr(freedom, -abs(mean) / error))
    return Difference(mean, mean - margin, mean + margin, p)


def _varies(values: np.ndarray) -> bool:
    return bool(np.ptp(values) > 1e-12 * max(1, np.abs(values).max()))
