from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analysis.inference.verdicts import by_unit, scope_sentence, sign_flip_p

CHOICES = st.lists(st.tuples(st.sampled_from([1, 1, 1, 0]), st.integers(0, 11)), min_size=1)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=9))
def test_p_is_the_share_of_all_sign_flips_that_reach_the_total(margins):
    totals = np.array(list(product([1, -1], repeat=len(margins)))) @ margins
    assert sign_flip_p(np.array(margins)) == pytest.approx(
        np.mean(abs(totals) >= abs(sum(margins)))
    )


@pytest.mark.parametrize(("wins", "n"), [(68, 160), (50_300, 100_000)])
def test_single_choices_give_the_binomial_test(wins, n):
    found = by_unit(np.arange(n) < wins, np.arange(n))
    assert found.p == pytest.approx(stats.binomtest(wins, n).pvalue)


@given(CHOICES, st.lists(st.integers(0, 15), min_size=1, max_size=30))
def test_more_wins_in_any_unit_or_a_new_one_never_raise_p(choices, more):
    wins, units = np.array(choices).T
    if wins.mean() < 0.5:
        wins = 1 - wins
    after = by_unit(np.append(wins, [1] * len(more)), np.append(units, more))
    assert after.p <= by_unit(wins, units).p + 1e-12


@given(CHOICES, st.booleans())
def test_the_interval_holds_the_share_and_agrees_with_the_test(choices, turned):
    wins, units = np.array(choices).T
    wins = 1 - wins if turned else wins
    n_units, low, high, p = by_unit(wins, units)
    if n_units > 1:
        assert low <= wins.mean() <= high
        assert not (low < 0.5 < high) if p < 0.05 else low <= 0.5 <= high


@pytest.mark.parametrize(
    ("claim_p", "annotator_p", "sentence"),
    [
        (1, 1, "It describes these 8 claims and these 7 annotators only."),
        (0.01, 1, "It holds across claims, for these 7 annotators only."),
        (1, 0.01, "It holds across annotators, for the texts of these 8 claims only."),
    ],
)
def test_a_verdict_reaches_only_as_far_as_its_tests(claim_p, annotator_p, sentence):
    assert scope_sentence(8, claim_p, 7, annotator_p) == sentence
