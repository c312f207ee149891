"""The first screen's line on whether annotators can be trusted, from a section's tests."""

import pandas as pd
from scipy import special

from analysis.conventions import SIGNIFICANCE
from analysis.inference.multiple_tests import holm
from analysis.phrases import count


def beyond_chance(verb: str, p_values: pd.Series, noun: str, figures: str) -> str:
    """Of many tests a few pass by luck, so those alone earn no trust."""
    n, passed = len(p_values), int((p_values < SIGNIFICANCE).sum())
    by_luck = special.bdtrc(passed - 1, n, SIGNIFICANCE) >= SIGNIFICANCE
    if by_luck and holm(p_values).min() >= SIGNIFICANCE:
        return f"Annotators do not clearly {verb} beyond chance ({figures})."
    where = f" in {passed:,} of {count(n, noun)}" * (passed < n)
    return f"Annotators {verb} beyond chance{where} ({figures})."
