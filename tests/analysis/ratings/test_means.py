import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.ratings import means, texts
from analysis.ratings.annotators import annotator_offsets
from analysis.ratings.means import condition_means, mean_ratings
from analysis.ratings.offsets import Layout, Model
from analysis.ratings.rows import prepare
from analysis.ratings.texts import text_means
from benchmarks.ratings_coverage import FEW, TARGETED, checked
from tests.analysis.ratings.studies import grid, rated, raw

CROSSED = {"annotators": 6, "ratings_per_text": 6, "claims": 8, "labelled": False}


def dummies(numbers):
    return np.eye(numbers.max() + 1)[numbers]


def said(rows):
    return " ".join(mean_ratings(rows).warnings)


def test_the_equations_match_plain_generalised_least_squares():
    layout = Layout.of(rated(uneven=1, claims=6, texts=2))
    model = Model(layout, np.array([0.7, 0.3, 1.4]))
    x, *random = map(dummies, (layout.condition, layout.annotator, layout.claim, layout.text))
    covariance = np.eye(len(x)) + sum(
        r * z @ z.T for r, z in zip(model.ratios, random, strict=True)
    )
    inverse = np.linalg.inv(covariance)
    left = inverse - inverse @ x @ np.linalg.solve(x.T @ inverse @ x, x.T @ inverse)
    offsets = 0.7 * random[0].T @ left
    assert np.allclose(model.offsets, offsets @ layout.rating)
    assert np.allclose(model.on_raw_ratings(x), x - offsets.T @ random[0].T @ x)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("world", "within"), [(CROSSED, 0.002), ({"uneven": 0.7, "claims": 12}, 0.005)]
)
def test_the_offsets_match_statsmodels_reml(world, within):
    from statsmodels.regression.mixed_linear_model import MixedLM

    rows = rated(1, claim_sd=0.6, **world)
    effects = {name: f"0 + C({name})" for name in ("annotator", "claim", "text")}
    fit = MixedLM.from_formula(
        "rating ~ condition", rows, groups=np.ones(len(rows)), vc_formula=effects, re_formula="0"
    ).fit()
    ours = annotator_offsets(rows).tables["annotator_offsets"]
    theirs = [fit.random_effects[1][f"annotator[C(annotator)[{one}]]"] for one in ours["annotator"]]
    assert list(ours["offset"]) == pytest.approx(theirs, abs=within)


def test_planted_offsets_come_off_although_the_generous_rated_one_condition_most():
    exact = {"noise_sd": 0, "taste_sd": 0, "labelled": False}
    planted = raw(sorting=1.5, offset_sd=1, **exact)
    rows, level = prepare(planted)[0], planted.groupby("annotator")["true_offset"].first().mean()
    true = planted.groupby(["condition", "text"])["true_mean"].first() + level
    found = condition_means(rows).set_index("condition")
    assert np.allclose(found["mean"], true.groupby("condition").mean(), atol=0.001)
    assert abs(found["raw_mean"] - found["mean"]).max() > 0.5
    by_text = text_means(rows).tables["text_ratings"]
    assert np.allclose(by_text["mean"], true.droplevel(0).sort_index(), atol=0.001)


def test_offsets_are_found_where_the_generous_got_the_worst_texts():
    # Each annotator's raw mean is 3, so that only the shared texts show the offsets.
    rows = grid([[4, 6, None]] * 3 + [[None, 3, 5]] * 3 + [[2, None, 6], [3, None, None]] * 3)
    rows = pd.concat([rows, grid([[None, 0, None], [None, None, -2]] * 3).assign(claim="more")])
    assert set(rows.groupby("annotator")["rating"].mean()) == {3}
    offsets = annotator_offsets(rows).tables["annotator_offsets"]["offset"]
    assert list(offsets) == pytest.approx([-2, 0, 2], abs=0.01)


def test_where_everyone_rates_everything_the_errors_are_those_of_the_analysis_of_variance():
    rows = rated(2, taste_sd=0.6, fit_sd=0.6, **CROSSED)
    tables = mean_ratings(rows).tables
    cells = {
        name: own.pivot_table("rating", "annotator", "claim").to_numpy()
        for name, own in rows.groupby("condition")
    }
    cases = [(row.mean, row, cells[row.condition]) for row in tables["ratings"].itertuples()] + [
        (row.difference, row, cells[row.condition] - cells[row.other])
        for row in tables["rating_differences"].itertuples()
    ]
    assert len(cases) == 6
    for estimate, row, y in cases:
        people, claims = y.mean(axis=1).var(ddof=1) / 6, y.mean(axis=0).var(ddof=1) / 8
        variance = max(people + claims - y.var(ddof=1) / y.size, people, claims)
        t = np.average(stats.t.ppf(0.975, [5, 7]), weights=[people, claims])
        assert (estimate, row.se**2) == pytest.approx((y.mean(), variance))
        assert row.high - estimate == pytest.approx(t * row.se)


def test_differences_are_adjusted_as_statsmodels_does():
    from statsmodels.stats.multitest import multipletests

    gaps = mean_ratings(rated(means=(3, 3.1, 3.5, 4))).tables["rating_differences"]
    assert len(gaps) == 6
    assert np.allclose(gaps["p_adjusted"], multipletests(gaps["p"], method="holm")[1])
    assert list(gaps["p"] < 0.05) == list(gaps["low"] > 0)


def test_a_text_that_everyone_rated_counts_once():
    rows = grid([[5] * 9, [1, 1], [3, 3]])
    (row,) = condition_means(rows).itertuples()
    assert (row.condition, row.n, row.n_texts) == ("", 13, 3)
    assert row.mean == pytest.approx(3, abs=0.001)


def test_a_generous_group_keeps_its_higher_mean():
    rows = rated(labelled=False)
    found = condition_means(rows.assign(rating=rows["rating"] + 1000))
    assert np.allclose(found["mean"], condition_means(rows)["mean"] + 1000, rtol=0, atol=1e-6)


@pytest.mark.parametrize("world", [TARGETED["uneven shares"], FEW["3 annotators, strong tastes"]])
def test_intervals_cover_the_truth_where_the_model_is_wrong(world):
    covered = pd.DataFrame(checked(world, seed) for seed in range(30)).mean()
    assert (covered[["means", "differences", "texts"]] >= 0.85).all()


@pytest.mark.parametrize(
    ("world", "reason"),
    [
        ({"annotators": 1, "ratings_per_text": 1}, means.ONE_ANNOTATOR),
        ({"annotators": 3, "between": True}, means.ONE_ANNOTATOR),
        ({"claims": 1, "annotators": 3}, means.ONE_TEXT),
        ({"means": (30, 30)}, means.NO_VARIATION),
        ({"means": (3,) * 101, "claims": 2}, means.TOO_MANY),
    ],
)
def test_an_interval_that_cannot_be_had_has_its_reason(world, reason):
    result = mean_ratings(rated(**world))
    assert result.tables["ratings"]["mean"].notna().all()
    assert result.tables["ratings"]["low"].isna().all()
    assert result.tables["rating_differences"]["p"].isna().all()
    assert any(line.startswith(reason) for line in result.warnings)


def test_a_condition_of_one_claim_costs_the_others_nothing():
    rows = rated()
    rows = rows[(rows["condition"] != "system 2") | (rows["claim"] == "4")]
    tables = mean_ratings(rows).tables
    assert list(tables["ratings"]["low"].isna()) == [False, True, False]
    assert tables["rating_differences"]["p"].notna().sum() == 1
    assert f"{means.ONE_CLAIM} Applies to: quality, condition system 2." in said(rows)
    assert means.OTHER_CLAIMS in said(rows)


def test_only_a_design_that_limits_the_result_is_warned_of():
    assert said(rated()) == said(rated(ratings_per_text=1)) == said(rated(uneven=1)) == ""
    assert means.CONFOUNDED in said(rated(between=True))
    one_claim = rated(claims=1, texts=10)
    assert means.THIS_CLAIM in said(one_claim)
    assert condition_means(one_claim)["low"].notna().all()


def test_single_texts_stay_on_the_scale_and_need_overlap_for_intervals():
    table = text_means(rated(means=(4.8, 5.2), offset_sd=1)).tables["text_ratings"]
    assert table["high"].max() == table["mean"].max() == 5
    once = text_means(rated(ratings_per_text=1))
    assert once.tables["text_ratings"]["low"].isna().all()
    assert once.warnings[0].startswith(texts.RATED_ONCE)
