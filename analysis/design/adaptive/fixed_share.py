"""How many of an adaptive study's pairs stay fixed. Needs only the standard library.

Adaptive pairs depend on earlier answers, so the reliability statistics use the fixed ones alone.
"""

import math

AIMS = ("ranking", "best")
FIXED_SHARE = 0.25
TOP = 5


def fixed_pairs(pairs: int, share: float = FIXED_SHARE) -> int:
    """How many of an annotator's pairs of a claim come first, from a balanced design."""
    if not 0 < share <= 1:
        raise ValueError("The non-adaptive share must be above 0 and at most 1.")
    # Rounding first keeps 0.1 x 30 from becoming 4.
    return math.ceil(round(pairs * share, 9))
