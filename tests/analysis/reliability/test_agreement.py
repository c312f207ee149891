from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from analysis.report import build_report
from tests.analysis.simulated import COLUMNS, case, choices, swapped


def judged(votes):
    """From pairs x annotators: 1 for the left text, 0 for the right and NaN for unseen."""
    rows = [
        (str(annotator), "1", "k", f"a{pair}", f"b{pair}", bool(vote))
        for (pair, annotator), vote in np.ndenumerate(votes)
        if not np.isnan(vote)
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def votes(pairs, annotators, sd=1.5, mean=0.7, seed=0):
    rng = np.random.default_rng(seed)
    return 1.0 * (rng.random((pairs, annotators)) < expit(rng.normal(mean, sd, (pairs, 1))))


def statistics(frame):
    return build_report(frame, ["agreement"]).agreement.set_index("statistic")


def coincidence_alpha(table):
    counts = np.zeros((2, 2))
    for row in table:
        values = row[~np.isnan(row)].astype(int)
        for a, b in permutations(values, 2):
            counts[a, b] += 1 / (len(values) - 1)
    totals = counts.sum(axis=0)
    return 1 - (totals.sum() - 1) * counts[0, 1] / totals.prod()


def test_each_coefficient_matches_its_reference():
    table = votes(40, 4)
    report = build_report(judged(table), ["agreement"])
    values = report.agreement.set_index("statistic")["value"]
    twos = list(combinations(table.T, 2))
    observed = np.mean([a == b for a, b in twos])
    expected = np.mean([a.mean() * b.mean() + (1 - a.mean()) * (1 - b.mean()) for a, b in twos])
    assert values["agreement"] == pytest.approx(observed)
    assert values["cohen_kappa"] == pytest.approx((observed - expected) / (1 - expected))
    assert values["fleiss_kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(table)[0]))
    assert values["krippendorff_alpha"] == pytest.approx(coincidence_alpha(table))
    assert list(report.agreement_by_annotators["kappa"]) == pytest.approx(
        [cohen_kappa_score(a, b) for a, b in twos]
    )


def test_alpha_allows_for_missing_judgments_and_ignores_unshared_pairs():
    table = votes(60, 5)
    table[np.random.default_rng(1).random(table.shape) < 0.5] = np.nan
    row = statistics(judged(table)).loc["krippendorff_alpha"]
    assert row["value"] == pytest.approx(coincidence_alpha(table))
    assert row["n_pairs"] == ((~np.isnan(table)).sum(axis=1) > 1).sum() < 60


def test_agreement_is_about_the_text_whatever_its_side():
    first = judged(votes(30, 1))
    rows = statistics(pd.concat([first, swapped(first).assign(annotator="other")]))
    assert list(rows["value"]) == pytest.approx([1] * 4)
    assert (rows["low"] < 0.95).all()
    assert (rows["p"] < 0.01).all()


def test_the_texts_ids_change_no_coefficient():
    one, other = (
        build_report(case(f"kappa_ids_{ids}"), ["agreement"]) for ids in ("by_condition", "mixed")
    )
    columns = ["value", "low", "high"]
    pd.testing.assert_frame_equal(one.agreement[columns], other.agreement[columns])
    pd.testing.assert_frame_equal(one.agreement_by_annotators, other.agreement_by_annotators)
    values = [*one.agreement["value"][1:], *one.agreement_by_annotators["kappa"]]
    assert values == pytest.approx([0.67] * 4, abs=0.02)


def test_chance_is_what_habits_give_on_the_sides_that_each_saw():
    rng = np.random.default_rng(0)
    frame = judged(1.0 * (rng.random((60, 3)) < [0.9, 0.7, 0.3]))
    turned = rng.random(len(frame)) < 0.25
    frame.loc[turned, ["left", "right"]] = frame.loc[turned, ["right", "left"]].to_numpy()
    on_left = ~turned.reshape(60, 3)
    lefts = frame["left_chosen"].to_numpy().reshape(60, 3)

    def alike(for_a):
        twos = combinations(for_a.T, 2)
        return np.mean([a * b + (1 - a) * (1 - b) for a, b in twos])

    observed, values = alike(1.0 * (lefts == on_left)), statistics(frame)["value"]
    for name, habits in (("cohen_kappa", lefts.mean(axis=0)), ("fleiss_kappa", lefts.mean())):
        chance = alike(np.where(on_left, habits, 1 - habits))
        assert values[name] == pytest.approx((observed - chance) / (1 - chance))
    assert values["krippendorff_alpha"] == pytest.approx(values["fleiss_kappa"], abs=0.005)


def test_annotators_on_opposite_sides_are_not_said_to_choose_the_same_side(undrawn):
    first = judged(np.ones((12, 1)))
    report = build_report(pd.concat([first, swapped(first).assign(annotator="b")]), ["agreement"])
    assert report.agreement_by_annotators["kappa"].isna().all()
    assert "each annotator always chose one side" in report.warnings[0]
    assert "same side" not in report.warnings[0]
    assert "the same text 100% of the time" in report.to_document().summary[1]


def test_a_shared_side_habit_is_not_agreement():
    rows = statistics(judged(votes(200, 3, sd=0, mean=2)))
    assert rows["value"]["agreement"] == pytest.approx(rows["chance"]["agreement"], abs=0.02)
    assert rows["chance"]["agreement"] > 0.75
    assert rows["low"]["fleiss_kappa"] < 0 < rows["high"]["fleiss_kappa"]


@pytest.mark.parametrize("annotators", [2, 8])
def test_intervals_cover_the_true_kappa(monkeypatch, annotators):
    monkeypatch.setattr("analysis.reliability.agreement.SHUFFLES", 1)
    monkeypatch.setattr("analysis.reliability.agreement.MAX_ANNOTATORS", 1)
    p = expit(np.random.default_rng(0).normal(0, 1.5, 10**6))
    truth = p.var() / 0.25
    studies = (judged(votes(30, annotators, mean=0, seed=s)).assign(kpi=str(s)) for s in range(150))
    rows = statistics(pd.concat(studies)).loc["krippendorff_alpha"]
    # 150 studies measure a coverage to within about 0.04.
    assert 0.89 <= ((rows["low"] < truth) & (truth < rows["high"])).mean() <= 0.99


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (choices("a>b", "b>a"), "no pair was judged by two annotators"),
        (judged(np.ones((6, 2))), "each annotator always chose one side"),
        (judged(np.array([[1, 0]])), "only one pair was shared"),
    ],
)
def test_what_cannot_be_computed_has_a_reason(frame, reason):
    report = build_report(frame, ["agreement"])
    assert reason in " ".join(report.warnings)
    assert report.agreement.empty or report.agreement["low"].isna().any()
