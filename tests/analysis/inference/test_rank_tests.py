import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from analysis.inference.rank_tests import compare_groups, holm, mann_whitney

# Names that sort in another order than they are given, and scores with ties.
GROUPS = {"10": [3, 5, 5, 8, 9], "2": [1, 2, 2, 3], "b": [7, 8, 9, 9, 12, 14]}


def by_hand(groups):
    """H and Dunn's unadjusted p, from the textbook formulas with the correction for ties."""
    pooled = np.concatenate(list(groups.values()))
    n = len(pooled)
    rank = {v: (pooled < v).sum() + ((pooled == v).sum() + 1) / 2 for v in pooled}
    mean = {name: np.mean([rank[v] for v in values]) for name, values in groups.items()}
    variance = np.var([rank[v] for v in pooled], ddof=1)
    h = sum(len(groups[name]) * (mean[name] - (n + 1) / 2) ** 2 for name in groups) / variance

    def dunn(a, b):
        error = np.sqrt(variance * (1 / len(groups[a]) + 1 / len(groups[b])))
        return 2 * stats.norm.sf(abs(mean[a] - mean[b]) / error)

    return h, dunn


@pytest.mark.parametrize("adjust", ["holm", "bonferroni"])
def test_kruskal_wallis_and_dunn_match_the_formulas(adjust):
    h, dunn = by_hand(GROUPS)
    found = compare_groups(GROUPS, adjust, "theme")
    assert (found.h, found.p) == pytest.approx((h, stats.chi2.sf(h, 2)))
    pairs = [pair[:2] for pair in found.pairs]
    assert pairs == [("10", "2"), ("10", "b"), ("2", "b")]
    expected = multipletests([dunn(*pair) for pair in pairs], method=adjust)[1]
    assert [pair[2] for pair in found.pairs] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("groups", "reason"),
    [
        ({"a": [1, 2], "b": []}, "at least two themes"),
        ({"a": [0.3, 0.3], "b": [0.1 + 0.2]}, "all the scores are equal"),
        ({"a": [1], "b": [2]}, "only one score"),
    ],
)
def test_groups_that_allow_no_test_get_a_reason(groups, reason):
    found = compare_groups(groups, "holm", "theme")
    assert reason in found.reason
    assert (np.isnan(found.p), found.pairs) == (True, ())


def test_groups_with_the_same_scores_have_a_p_of_one():
    found = compare_groups({name: list(range(7)) for name in "abc"}, "holm", "theme")
    assert (found.h, found.p) == pytest.approx((0, 1), abs=1e-6)


def test_mann_whitney_counts_the_wins_of_after():
    after, before = [4, 5, 6], [1, 2, 3]
    # Of the 20 ways to split six ranks, two are this extreme.
    assert mann_whitney(after, before) == pytest.approx((9, 2 / 20))
    assert mann_whitney(before, after)[0] == 0


def test_holm_spans_only_the_tests_that_were_made():
    p = [0.04, np.nan, 0.001, 0.03, 0.5, 0.03]
    adjusted = holm(p)
    assert np.isnan(adjusted[1])
    assert np.delete(adjusted, 1) == pytest.approx(multipletests(np.delete(p, 1), method="holm")[1])
