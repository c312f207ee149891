import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from analysis.reliability.quality import SIDE_BIAS_LEVEL, is_most, side_bias_p


@given(st.integers(0, 600), st.integers(1, 600))
def test_the_side_test_is_the_exact_binomial(left, right):
    assert side_bias_p(left, right) == pytest.approx(binomtest(left, left + right).pvalue)


def test_eight_one_sided_pairs_are_flagged_and_fair_annotators_rarely():
    assert side_bias_p(8, 0) < SIDE_BIAS_LEVEL < side_bias_p(7, 0) < side_bias_p(0, 0)
    lefts = np.random.default_rng(0).binomial(90, 0.5, 5000)
    assert np.mean([side_bias_p(left, 90 - left) < SIDE_BIAS_LEVEL for left in lefts]) < 0.012


def test_speeding_takes_most_of_five_pairs_or_more():
    assert [is_most(*counts) for counts in ((4, 4), (3, 5), (5, 10))] == [False, True, False]
