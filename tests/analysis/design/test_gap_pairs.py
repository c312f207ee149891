from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.design.gap_pairs import gap_design


def test_a_worked_example():
    design = gap_design([50, 51, 53, 56, 60, 65, 71, 78, 86, 95])
    assert [(p.higher, p.lower, p.gap) for p in design.high] == [(9, 0, 45), (9, 1, 44), (8, 0, 36)]
    # The 20th percentile of the 45 gaps is 6.8.
    # The pair (3, 0) has a gap of 6 too, but text 0 is already used twice.
    assert [(p.higher, p.lower, p.gap) for p in design.low] == [(6, 5, 6), (3, 1, 5), (5, 4, 5)]
    assert design.shortfall == ""


@given(st.lists(st.integers(0, 1800).map(lambda total: total / 18), min_size=2, max_size=25))
def test_the_rules_hold_and_no_larger_gap_was_passed_over(scores):
    design = gap_design(scores)
    gaps = {
        pair: abs(scores[pair[0]] - scores[pair[1]]) for pair in combinations(range(len(scores)), 2)
    }
    median, fifth = np.percentile(list(gaps.values()), [50, 20])
    taken = [tuple(sorted((p.higher, p.lower))) for p in (*design.high, *design.low)]
    uses = Counter(text for pair in taken for text in pair)
    assert len(set(taken)) == len(taken)
    assert max(uses.values()) <= 2
    assert bool(design.shortfall) == (len(taken) < 6)
    for pair in (*design.high, *design.low):
        assert scores[pair.higher] - scores[pair.lower] == pytest.approx(pair.gap, abs=1e-8)
    assert all(pair.gap > 0 and pair.gap >= median - 1e-8 for pair in design.high)
    assert all(pair.gap <= fifth + 1e-8 for pair in design.low)
    for pair, gap in gaps.items():
        if pair not in taken and max(uses[text] for text in pair) < 2:
            if gap > median + 1e-8:
                assert [each.gap >= gap - 1e-8 for each in design.high] == [True] * 3
            elif gap < fifth - 1e-8:
                assert [each.gap >= gap - 1e-8 for each in design.low] == [True] * 3


@pytest.mark.parametrize(
    ("scores", "pairs", "reason"),
    [
        ([], 0, "too short: 0 different texts"),
        ([50], 0, "too short: 1 different text,"),
        ([50, 60], 1, "too short: 2 different texts, where 6 pairs need 6"),
        ([50] * 9, 3, "All its scores are equal"),
        ([0, 1, 50, 52, 99, 100], 4, "too few low-gap pairs"),
    ],
)
def test_a_shortfall_has_its_reason(scores, pairs, reason):
    design = gap_design(scores)
    assert len(design.high) + len(design.low) == pairs
    assert reason in design.shortfall
