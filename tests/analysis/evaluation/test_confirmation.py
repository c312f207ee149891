import math

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import CompareMeans

from analysis.evaluation.confirmation import mean_gain, welch_gain
from analysis.inference.multiple_tests import benjamini_hochberg

SCORES = st.lists(st.integers(0, 100), min_size=2, max_size=12)


@given(SCORES, SCORES)
def test_welch_gain_matches_statsmodels(before, after):
    assume(len(set(before)) > 1 or len(set(after)) > 1)
    expected = CompareMeans.from_data(after, before)
    gain = welch_gain(before, after)
    assert gain.gain == pytest.approx(sum(after) / len(after) - sum(before) / len(before))
    assert (gain.low, gain.high) == pytest.approx(expected.tconfint_diff(usevar="unequal"))
    assert gain.p == pytest.approx(expected.ttest_ind(usevar="unequal")[1])


@pytest.mark.parametrize(
    ("before", "after"),
    [([], [1, 2]), ([1, 2], [3]), ([0, 0], [7, 7]), ([0.3, 0.1 + 0.2], [70.1] * 3)],
)
def test_no_gain_without_two_values_a_side_and_some_spread(before, after):
    assert welch_gain(before, after) is None


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_benjamini_hochberg_matches_statsmodels(p_values):
    assert benjamini_hochberg(p_values) == pytest.approx(
        multipletests(p_values, method="fdr_bh")[1]
    )


def test_no_p_values_need_no_adjustment():
    assert benjamini_hochberg([]) == []


def test_values_that_are_not_numbers_are_refused():
    with pytest.raises(ValueError, match="after holds a score that is not a finite number"):
        welch_gain([1, 2], [1, math.nan])
    with pytest.raises(ValueError, match="between 0 and 1, not nan"):
        benjamini_hochberg([0.1, math.nan])


def test_the_mean_gain_covers_the_truth_where_generators_differ_in_gain_and_spread():
    rng = np.random.default_rng(0)
    gains, spreads = (0, 4, 11), (2, 6, 12)

    def draw():
        worlds = zip(gains, spreads, strict=True)
        pairs = [(rng.normal(50, sd, 10), rng.normal(50 + gain, sd, 10)) for gain, sd in worlds]
        return mean_gain(pairs, unchanged=2)

    found = [draw() for _ in range(1000)]
    assert 0.935 < np.mean([each.low < 15 / 5 < each.high for each in found]) < 0.965
