"""The rule that says whether a share of choices differs from one half, and of what that holds.

Judgments of one pair are not independent, nor are those of one claim or one annotator. So a test
takes such a unit's wins minus its losses, and asks how often the total would be as large if each
unit had gone either way by the toss of a coin. Pairs give the verdict, which describes these claims
and annotators. Claims, and annotators, say whether it reaches beyond them.

The test is exact, and one more win, in any unit or a new one, never raises its p for the winning
side. So agreeing evidence never takes a verdict away, as it can with Student's t.
"""

from typing import NamedTuple

import numpy as np

from analysis.conventions import FEWEST_UNITS, SIGNIFICANCE
from analysis.inference.shares import clustered_interval, dispersion
from analysis.phrases import these

ABOVE, BELOW, UNDECIDED = "above", "below", "undecided"


class UnitTest(NamedTuple):
    n_units: int
    # Clustered by unit, and NaN for one. It has one half inside it only if p says so.
    low: float
    high: float
    p: float


def by_unit(wins: np.ndarray, units: np.ndarray, sizes: np.ndarray | None = None) -> UnitTest:
    """Each of `wins` is of one choice, or else of `sizes` choices, and lies in one of `units`.

    A tie is half a win, so it adds nothing to its unit's margin.
    """
    independent = len(wins) / dispersion(wins) if sizes is None else None
    sizes = np.ones(len(wins)) if sizes is None else sizes
    unit = np.unique(units, return_inverse=True)[1]
    margins = np.bincount(unit, 2 * wins - sizes).astype(int)
    p = sign_flip_p(margins)
    low, high = clustered_interval(wins / sizes, unit, sizes, independent)
    # The interval is an approximation, so it yields to the test.
    if p >= SIGNIFICANCE:
        low, high = np.minimum(low, 0.5), np.maximum(high, 0.5)
    elif margins.sum() > 0:
        low = max(low, 0.5)
    else:
        high = min(high, 0.5)
    return UnitTest(len(margins), float(low), float(high), p)


def verdict_of(share: float, pair_p: float) -> str:
    if pair_p < SIGNIFICANCE:
        return ABOVE if share > 0.5 else BELOW
    return UNDECIDED


def verdict_sentence(verdict: str, n_pairs: int) -> str:
    """Follows a sentence that gives the share."""
    if verdict != UNDECIDED:
        return f"That is {verdict} the 50% of chance."
    too_few = f": it takes {FEWEST_UNITS} pairs, not {n_pairs}" * (n_pairs < FEWEST_UNITS)
    return f"An exact test cannot tell that from the 50% of chance{too_few}."


def scope_sentence(n_claims: int, claim_p: float, n_annotators: int, annotator_p: float) -> str:
    """Whom and what a verdict describes. Each test of its reach takes the other unit as given."""
    claims, people = these(n_claims, "claim"), these(n_annotators, "annotator")
    if claim_p < SIGNIFICANCE and annotator_p < SIGNIFICANCE:
        return "It holds across claims for these annotators, and across annotators for these texts."
    if claim_p < SIGNIFICANCE:
        return f"It holds across claims, for {people} only."
    if annotator_p < SIGNIFICANCE:
        return f"It holds across annotators, for the texts of {claims} only."
    return f"It describes {claims} and {people} only."


def sign_flip_p(margins: np.ndarray) -> float:
    """Two-sided. Where each margin is 1 or -1, this is the binomial test."""
    from scipy import signal, stats

    against = min(margins[margins > 0].sum(), -margins[margins < 0].sum())
    # The distribution of the margins that coins would give to the losing side, up to `against`.
    chances = np.ones(1)
    for size, n in zip(*np.unique(np.abs(margins[margins != 0]), return_counts=True), strict=True):
        lost = np.arange(min(n, against // size) + 1)
        step = np.zeros(lost[-1] * size + 1)
        step[::size] = stats.binom.pmf(lost, n, 0.5)
        chances = signal.convolve(chances, step)[: against + 1]
    return float(np.clip(2 * chances.sum(), 0, 1))
