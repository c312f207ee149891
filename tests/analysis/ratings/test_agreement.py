from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from analysis.ratings import agreement
from analysis.ratings.agreement import rating_agreement, variances
from analysis.ratings.rows import text_numbers
from tests.analysis.ratings.studies import grid, rated

_ = None


def found(rows):
    result = rating_agreement(rows)
    return result.tables["rating_agreement"].iloc[0], " ".join(result.warnings)


def alpha_by_coincidences(rows):
    pairs = Counter()
    for _, ratings in rows.groupby(["claim", "text"])["rating"]:
        for two in permutations(ratings, 2):
            pairs[two] += 1 / (len(ratings) - 1)
    n = Counter()
    for (value, _), weight in pairs.items():
        n[value] += weight

    def distance(c, k):
        return (sum(n[g] for g in n if min(c, k) <= g <= max(c, k)) - (n[c] + n[k]) / 2) ** 2

    observed = sum(weight * distance(*two) for two, weight in pairs.items())
    expected = sum(n[c] * n[k] * distance(c, k) for c in n for k in n) / (n.total() - 1)
    return 1 - observed / expected


def test_alpha_is_that_of_krippendorffs_example_with_gaps():
    # Computing Krippendorff's Alpha-Reliability (2011): four observers, twelve units.
    observers = [
        [1, 2, 3, 3, 2, 1, 4, 1, 2, _, _, _],
        [1, 2, 3, 3, 2, 2, 4, 1, 2, 5, _, 3],
        [_, 3, 3, 3, 2, 3, 4, 2, 2, 5, 1, _],
        [1, 2, 3, 3, 2, 4, 4, 1, 2, 5, 1, _],
    ]
    row = found(grid(zip(*observers, strict=True)))[0]
    assert (round(row["alpha"], 3), row["n"], row["n_texts"]) == (0.815, 40, 11)


def test_the_iccs_are_those_of_shrout_and_fleiss():
    # Their 1979 example: six targets, four judges. ICC(2,1), ICC(3,1) and ICC(2,4).
    targets = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]
    row = found(grid(targets))[0]
    figures = [round(row[key], 2) for key in ("icc", "icc_consistency", "icc_of_means")]
    assert figures == [0.29, 0.71, 0.62]


@pytest.mark.parametrize("seed", range(4))
def test_alpha_matches_the_table_of_coincidences_with_uneven_overlap(seed):
    rows = rated(seed, uneven=1.2, ratings_per_text=2)
    assert found(rows)[0]["alpha"] == pytest.approx(alpha_by_coincidences(rows))


def test_the_variances_are_unbiased_with_uneven_overlap():
    rows = rated(uneven=1, claims=4)
    text, who = text_numbers(rows), pd.factorize(rows["annotator"])[0]
    # They are quadratic forms, so their mean is their sum over the columns of a covariance's root.
    sources = [np.eye(ids.max() + 1)[ids] for ids in (text, who, np.arange(len(rows)))]
    means = [sum(variances(column, text, who) for column in source.T) for source in sources]
    assert np.allclose(means, np.eye(3))


def test_where_each_annotator_rates_one_text_the_icc_is_the_one_way():
    ratings = np.random.default_rng(0).normal(np.arange(8)[:, None] / 3, size=(8, 3))
    rows = grid(ratings)
    row, said = found(rows.assign(annotator=rows.index.astype(str)))
    between, within = 3 * ratings.mean(axis=1).var(ddof=1), ratings.var(axis=1, ddof=1).mean()
    assert row["icc"] == pytest.approx((between - within) / (between + 2 * within))
    assert np.isnan(row["icc_consistency"])
    assert agreement.FEW_EACH in said


def test_random_ratings_seldom_seem_to_agree():
    rng = np.random.default_rng(3)
    lows = [found(grid(rng.integers(1, 6, (20, 3))))[0]["alpha_low"] for _ in range(60)]
    assert np.mean(np.array(lows) > 0) <= 0.1
    assert found(rated(text_sd=1))[0]["alpha_low"] > 0


@pytest.mark.parametrize(
    ("ratings", "missing", "reason"),
    [
        ([[1, _], [_, 2], [3, 4]], "alpha", agreement.NO_OVERLAP),
        ([[3, 3], [3, 3], [1, _]], "icc", agreement.ALL_THE_SAME),
        ([[1, 2], [4, 4], [5, 3]], "alpha_low", agreement.NO_INTERVAL),
        ([[k, k] for k in range(9)], "icc_low", agreement.NO_INTERVAL),
        ([[3, 3]] * 8 + [[3, 4]], "alpha_low", agreement.NO_INTERVAL),
    ],
)
def test_a_figure_that_cannot_be_had_has_its_reason(ratings, missing, reason):
    row, said = found(grid(ratings))
    assert np.isnan(row[missing])
    assert reason in said
