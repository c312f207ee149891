"""Signs that an annotator is not reading. They prompt a look, and exclude nobody."""

from scipy.special import bdtr

from analysis.old_paths import keep_old_names

SIDE_BIAS_LEVEL = 0.01
FEWEST_FOR_MOST = 5


def side_bias_p(left_pairs: int, right_pairs: int) -> float:
    """The exact two-sided sign test, on pairs that went mostly to the left and mostly to the right.

    Sides are random, so an even split is expected whatever the texts. The unit is the pair: a
    pair's choices tend to agree, and counted singly they would accuse honest annotators.
    """
    total = left_pairs + right_pairs
    return min(1.0, 2 * float(bdtr(min(left_pairs, right_pairs), total, 0.5))) if total else 1.0


def is_most(some: int, pairs: int) -> bool:
    """Over half, of enough pairs to mean something."""
    return pairs >= FEWEST_FOR_MOST and 2 * some > pairs


keep_old_names(__name__)
