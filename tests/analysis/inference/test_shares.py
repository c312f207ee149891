import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

from analysis.inference.shares import against_half, clustered_interval


def test_the_clustered_interval_follows_statsmodels_robust_variance():
    rng = np.random.default_rng(0)
    clusters = rng.integers(0, 12, 200)
    hits = rng.random(200) < expit(rng.normal(1, 1.5, 12))[clusters]
    fit = OLS(hits.astype(float), np.ones(200)).fit(
        cov_type="cluster", cov_kwds={"groups": clusters}
    )
    n = hits.var() / fit.bse[0] ** 2
    assert n < 100
    alpha = 2 * stats.norm.sf(stats.t.ppf(0.975, 11))
    expected = proportion_confint(hits.mean() * n, n, alpha, method="wilson")
    assert clustered_interval(hits, clusters) == pytest.approx(expected)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 5)), min_size=1, max_size=40))
def test_the_clustered_interval_holds_wilsons_or_is_missing(rows):
    hits, clusters = map(np.array, zip(*rows, strict=True))
    low, high = clustered_interval(hits, clusters)
    plain = against_half(hits)
    if len(set(clusters)) == 1:
        assert np.isnan([low, high]).all()
    else:
        assert 0 <= low <= plain.low + 1e-12
        assert plain.high - 1e-12 <= high <= 1


def test_only_the_clustered_interval_keeps_its_coverage_when_generators_differ():
    rng = np.random.default_rng(0)
    # The paper's size: 20 generators with 8 judgments each. Beta(2, 0.5) has the mean 0.8.
    clusters = np.repeat(np.arange(20), 8)
    plain, clustered = [], []
    for _ in range(500):
        hits = rng.random(160) < rng.beta(2, 0.5, 20)[clusters]
        share, (low, high) = against_half(hits), clustered_interval(hits, clusters)
        plain.append(share.low < 0.8 < share.high)
        clustered.append(low < 0.8 < high)
    assert np.mean(plain) < 0.85
    assert 0.92 < np.mean(clustered) < 0.98
