"""Whether a refined prompt really beats the first one, on fresh texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from scipy import special

from analysis.old_paths import keep_old_names


@dataclass(frozen=True)
class Gain:
    """Mean after minus mean before, with its 95% interval and two-sided p."""

    gain: float
    low: float
    high: float
    p: float


def welch_gain(before: Sequence[float], after: Sequence[float]) -> Gain | None:
    """Welch's t comparison; None when a side has under 2 values or neither side varies."""
    return mean_gain([(before, after)])


def mean_gain(
    comparisons: Sequence[tuple[Sequence[float], Sequence[float]]], unchanged: int = 0
) -> Gain | None:
    """The mean gain of several generators, with Satterthwaite's degrees of freedom.

    `unchanged` more kept their first prompt, and so gained exactly nothing. The interval is for
    these generators, and not for others like them.
    """
    sides = [np.asarray(scores, dtype=float) for pair in comparisons for scores in pair]
    for name, scores in zip(cycle(("before", "after")), sides):
        if not np.isfinite(scores).all():
            raise ValueError(f"{name} holds a score that is not a finite number")
    if any(len(scores) < 2 for scores in sides) or not any(map(_varies, sides)):
        return None
    means, n = np.array([scores.mean() for scores in sides]), len(comparisons) + unchanged
    gain = (means[1::2] - means[::2]).sum() / n
    # Not scipy's ttest_ind: it warns of lost precision whenever one side is constant.
    variances = np.array([scores.var(ddof=1) / len(scores) for scores in sides]) / n**2
    freedom = variances.sum() ** 2 / (variances**2 / [len(scores) - 1 for scores in sides]).sum()
    error = np.sqrt(variances.sum())
    # Student's t from scipy.special: importing scipy.stats would add a second to every run.
    margin = special.stdtrit(freedom, 0.975) * error
    p = 2 * special.stdtr(freedom, -abs(gain) / error)
    return Gain(float(gain), float(gain - margin), float(gain + margin), float(p))


def _varies(scores: np.ndarray) -> bool:
    # Means of equal ratings can differ in the last digit, which is no spread to test against.
    return bool(np.ptp(scores) > 1e-12 * np.abs(scores).max())


keep_old_names(__name__)
