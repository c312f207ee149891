from itertools import combinations, product
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

from agents.kinds.judge.presentation.sentences import verdict_sentences
from analysis.evaluation.calibration.intervals import Mean, mean_of, share_of
from analysis.evaluation.calibration.measures import calibration, comparison, verdicts
from analysis.evaluation.calibration.pairs import pair_table
from analysis.evaluation.calibration.verdict import decide
from benchmarks.panel_verdicts import DESIGNS, Design, outcomes, trial

SEEDS = 20


@pytest.mark.parametrize(
    ("panel", "verdict"),
    [
        ("shares people's preferences", "trusted"),
        ("random", "not_trusted"),
        ("always first", "not_trusted"),
    ],
)
def test_only_a_panel_that_shares_peoples_preferences_passes(panel, verdict):
    found = outcomes(DESIGNS["200 pairs, 3 annotators each"], panel, SEEDS)["verdict"]
    assert (found == verdict).mean() >= 0.85
    assert set(found) <= {verdict, "too_little_evidence"}


def test_statistics_match_a_count_of_the_single_choices():
    people, ratings = trial(Design(2, 12, 40, 3), "shares people's preferences", 1)
    lengths = {(c, str(text)): 100 + 7 * text for c, text in product("12", range(1, 13))}
    found = calibration(pair_table(people, ratings, lengths), ["1"]).tables
    values = found["measures"].set_index("statistic")["value"]

    def picks(rows):
        return list(rows["left"].where(rows["left_chosen"], rows["right"]))

    counted = {name: [] for name in ("agreement", "people_agreement", "steady")}
    counted |= {"panel_longer": [], "people_longer": []}
    gaps = []
    for (claim, left, right), rows in people.groupby(["claim", "left", "right"]):
        own = ratings[ratings["claim"] == claim]
        own = own[own["left"].isin([left, right]) & own["right"].isin([left, right])]
        mean = {
            text: fmean(own["left_score"].where(own["left"] == text, own["right_score"]))
            for text in (left, right)
        }
        best = [text for text in mean if mean[text] == max(mean.values())]
        gaps.append(abs(mean[left] - mean[right]))
        counted["agreement"].append(fmean(a == b for a, b in product(best, picks(rows))))
        counted["people_agreement"] += [a == b for a, b in combinations(picks(rows), 2)]
        counted["steady"] += [len(set(picks(two))) == 1 for _, two in own.groupby("persona")]
        short, long = sorted(mean, key=int)
        if lengths[claim, long] >= 1.1 * lengths[claim, short]:
            counted["panel_longer"].append(fmean(text == long for text in best))
            counted["people_longer"] += [text == long for text in picks(rows)]
    counted["panel_left"], counted["people_left"] = ratings["left_chosen"], people["left_chosen"]
    counted["left_lead"] = ratings["left_score"] - ratings["right_score"]
    for name, each in counted.items():
        assert values[name] == pytest.approx(fmean(each)), name
    assert 0 < len(counted["panel_longer"]) < 40
    bands = np.histogram(gaps, [0, 2, 5, 10, 20, 101])[0]
    assert list(found["by_score_gap"]["n_pairs"]) == list(bands)


def test_what_must_not_count_changes_nothing():
    people, ratings = trial(Design(1, 12, 20, 1), "random", 2)
    contrary = people.assign(left_chosen=~people["left_chosen"], annotator="9")
    others = [
        contrary.assign(excluded=True),
        contrary.assign(pair_type="check"),
        contrary.assign(pair_type="repeat"),
        # The same person again is no second opinion.
        people,
    ]
    one_order = ratings[:20].assign(persona="late", left_score=100, right_score=0)
    unanswered = ratings[20:40].assign(persona="late", left_score=np.nan)
    padded = pd.concat([people, *others]), pd.concat([ratings, one_order, unanswered])
    found = pair_table(*padded, {})
    pd.testing.assert_frame_equal(found, pair_table(people, ratings, {}))
    assert found["people_agreement"].isna().all()
    with pytest.raises(ValueError, match="two ratings"):
        pair_table(people, pd.concat([ratings, ratings[:1]]), {})


def pairs_of(texts, values, claims="1"):
    return pd.DataFrame(texts, columns=["first", "second"]).assign(claim=claims, value=values)


def test_intervals_match_their_textbook_forms():
    rng = np.random.default_rng(0)
    apart = pairs_of([(f"a{n}", f"b{n}") for n in range(60)], rng.normal(size=60))
    expected = stats.ttest_1samp(apart["value"], 0).confidence_interval()
    assert mean_of(apart, apart["value"])[2:] == pytest.approx(expected)

    claims = np.arange(60) // 5
    grouped = apart.assign(claim=claims, value=apart["value"] + 2 * rng.normal(size=12)[claims])
    model = sm.OLS(grouped["value"].to_numpy(), np.ones(60))
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": claims}, use_t=True)
    assert mean_of(grouped, grouped["value"])[2:] == pytest.approx(fit.conf_int()[0])

    texts, own = list(combinations(range(12), 2)), rng.normal(size=12)
    dense = pairs_of(texts, [own[a] + own[b] for a, b in texts])
    linked = np.array([[bool({*p} & {*q}) for p in texts] for q in texts])
    residuals = (dense["value"] - dense["value"].mean()).to_numpy()
    margin = stats.t.ppf(0.975, 5) * np.sqrt(residuals @ linked @ residuals / (~linked).sum())
    found = mean_of(dense, dense["value"])
    assert found.high - found.value == pytest.approx(margin)

    hits = apart.assign(value=np.arange(60) < 45)
    wilson = stats.binomtest(45, 60).proportion_ci(method="wilson")
    assert share_of(hits, "value")[2:] == pytest.approx(wilson, abs=0.005)


def test_pairs_that_all_hold_one_text_give_no_interval():
    star = pairs_of([("hub", str(n)) for n in range(50)], 1.0)
    assert np.isnan(share_of(star, "value").low)


EVEN, UNKNOWN = Mean(100, 0.5, 0.45, 0.55), Mean(0)


@pytest.mark.parametrize(
    ("agreement", "people", "left", "reason"),
    [
        (Mean(29, 1, 0.88, 1), UNKNOWN, EVEN, "few_pairs"),
        (Mean(100, 0.66, 0.56, 0.75), UNKNOWN, EVEN, "above_bar"),
        (Mean(100, 0.66, 0.56, 0.75), Mean(19, 0.9), EVEN, "above_bar"),
        (Mean(100, 0.66, 0.56, 0.75), Mean(20, 0.9), EVEN, "below_people"),
        (Mean(100, 0.66, 0.56, 0.75), Mean(20, 0.7), EVEN, "wide_interval"),
        (Mean(100, 0.72, 0.62, 0.8), Mean(20, 0.9), EVEN, "wide_interval"),
        # People who click at random set no standard to match.
        (Mean(9000, 0.52, 0.51, 0.53), Mean(9000, 0.5), EVEN, "below_people"),
        (Mean(100, 0.8, 0.7, 0.9), UNKNOWN, Mean(100, 0.1, 0.05, 0.2), "position"),
    ],
)
def test_the_rule(agreement, people, left, reason):
    assert decide(agreement, people, left).reason == reason


def test_a_comparison_is_paired_on_the_shared_pairs():
    design = Design(1, 130, 100, 3)
    good, blind = (
        pair_table(*trial(design, panel, 3), {})
        for panel in ("shares people's preferences", "random")
    )
    [row, *_] = comparison(good[:80], blind[10:], ["3"]).tables["comparison"].itertuples()
    assert (row.statistic, row.n_pairs) == ("agreement", 70)
    assert row.difference == pytest.approx((good["agreement"] - blind["agreement"])[10:80].mean())
    assert row.low > 0


def test_the_texts_ids_change_no_figure():
    frames = trial(Design(2, 12, 40, 3), "shares people's preferences", 1)
    ids = dict(zip(map(str, range(1, 13)), "kcahlbfjdieg", strict=True))
    renamed = [
        frame.assign(**{side: frame[side].map(ids) for side in ("left", "right")})
        for frame in frames
    ]
    one, other = (calibration(pair_table(*own, {}), ["1"]).tables for own in (frames, renamed))
    for key, table in one.items():
        pd.testing.assert_frame_equal(other[key], table)


def agreeing(claims):
    """The panel is nearly always right on every third claim, and barely on the others."""
    claim, pair = np.indices((claims, 60)).reshape(2, -1)
    right = pair < np.where(claim % 3 == 0, 59, 32)
    ids = {"kpi": "k", "claim": claim, "first": pair, "second": pair + 60}
    return pd.DataFrame(ids).assign(agreement=1.0 * right, people_agreement=0.7, panel_left=0.5)


def test_a_tenth_claim_takes_no_verdict_away_and_more_claims_extend_it():
    nine, ten, many = (verdicts(agreeing(n), ["k"]).iloc[0] for n in (9, 10, 60))
    assert ten["agreement"] > nine["agreement"]
    assert share_of(agreeing(10), "agreement").low < ten["bar"]
    for row in nine, ten, many:
        assert row["verdict"] == "trusted"
        assert row["low"] >= row["bar"]
    assert [row["across_claims"] for row in (nine, ten, many)] == [False, False, True]
    assert many["low"] == share_of(agreeing(60), "agreement").low
    assert verdict_sentences("K", ten).endswith("That describes these 10 claims only.")
    assert verdict_sentences("K", many).endswith("That holds across claims.")
