import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.proportion import proportion_confint

from analysis.inference.shares import clustered_interval
from analysis.report import build_report
from tests.analysis.simulated import choices, high_pairs, low_pairs


def validation(*frames):
    return build_report(pd.concat(frames), ["validation"]).to_dict()


def test_accuracy_kappa_and_interval_of_high_pairs():
    (row,) = validation(high_pairs([[54, 14], [17, 75]]))["validation"]
    assert (row["kpi"], row["pair_type"], row["n"]) == ("k", "high", 160)
    assert (row["accuracy"], row["kappa"]) == pytest.approx((0.8063, 0.6058), abs=1e-4)
    assert (row["low"], row["high"]) == pytest.approx(proportion_confint(129, 160, method="wilson"))


def test_each_annotator_has_a_row_and_the_pool_is_not_their_average():
    first = high_pairs([[9, 1], [1, 4]], annotator="10")
    second = high_pairs([[1, 2], [0, 2]], annotator="2")
    result = validation(first, second)
    rows = [*result["validation"], *result["validation_by_annotator"]]
    assert [row.get("annotator") for row in rows] == [None, "2", "10"]
    for row, frame in zip(rows, [pd.concat([first, second]), second, first], strict=True):
        gold_left = frame["gold"] == frame["left"]
        assert row["accuracy"] == pytest.approx((gold_left == frame["left_chosen"]).mean())
        assert row["kappa"] == pytest.approx(cohen_kappa_score(gold_left, frame["left_chosen"]))


def test_low_pairs_get_the_exact_binomial_test_and_no_accuracy():
    result = validation(low_pairs([True] * 68 + [False] * 92))
    (row,), (detail,) = result["validation"], result["validation_low_pairs"]
    assert row["p"] == detail["p"] == pytest.approx(0.0687, abs=1e-4)
    assert row["accuracy"] is row["kappa"] is detail["agreement"] is None
    assert detail["left_share"] == 68 / 160
    for reason in ("no right answer", "judged by two annotators", "as independent", "population"):
        assert reason in " ".join(result["warnings"])


def test_agreement_of_two_annotators_is_cohens_kappa():
    rng = np.random.default_rng(0)
    first = rng.random(60) < 0.7
    second = first ^ (rng.random(60) < 0.25)
    result = validation(low_pairs(first, annotator="1"), low_pairs(second, annotator="2"))
    (row,) = result["validation_low_pairs"]
    assert row["n_shared_pairs"] == 60
    assert row["agreement"] == pytest.approx((first == second).mean())
    assert row["kappa"] == pytest.approx(cohen_kappa_score(first, second))


def test_agreement_is_on_the_text_whatever_its_side_and_within_a_claim():
    result = validation(
        choices("a>b", "c>d", annotator="1", pair_type="low"),
        choices("b<a", "d>c", annotator="2", pair_type="low"),
        choices("a>b", annotator="3", pair_type="low"),
        choices("a<b", annotator="4", pair_type="low", claim="2"),
    )
    (row,) = result["validation_low_pairs"]
    assert (row["n_shared_pairs"], row["agreement"]) == (2, 3 / 4)


def test_two_annotators_who_always_pick_left_agree_only_by_chance():
    result = validation(*(low_pairs([True] * 5, annotator=name) for name in "12"))
    (row,) = result["validation_low_pairs"]
    assert (row["agreement"], row["chance_agreement"], row["kappa"]) == (1, 1, None)
    assert "always choosing one side" in " ".join(result["warnings"])


def test_unchanged_prompt_pairs_and_pairs_without_gold_are_counted_but_not_scored():
    result = validation(
        high_pairs([[3, 1], [0, 4]], note="another remark"),
        choices("a>b", "c<d", pair_type="high", gold=["", "c"], note="Unchanged prompt"),
        choices("a>b", pair_type="high", gold="", kpi="other"),
    )
    assert [(r["n"], r["accuracy"]) for r in result["validation"]] == [(8, 7 / 8), (0, None)]
    assert [r["n"] for r in result["validation_by_annotator"]] == [8]
    assert '2 judgments of high-difference pairs marked "unchanged prompt"' in result["warnings"][1]
    assert "1 judgment of high-difference pairs with no gold" in result["warnings"][2]
    assert result["warnings"][-1].endswith("pair counts. Applies to: other.")


def test_intervals_are_clustered_by_claim():
    tables = [[[9, 0], [0, 9]], [[8, 1], [0, 9]], [[2, 7], [6, 3]]]
    high = pd.concat(high_pairs(table, claim=str(i)) for i, table in enumerate(tables))
    low = pd.concat(low_pairs([i > 0] * 5, claim=str(i)) for i in range(4))
    result = validation(high, low)
    chose_gold = (high["gold"] == high["left"]) == high["left_chosen"]
    for key, frame, hits in [
        ("validation", high, chose_gold),
        ("validation_by_annotator", high, chose_gold),
        ("validation_low_pairs", low, low["left_chosen"]),
    ]:
        row = result[key][0]
        expected = clustered_interval(hits.to_numpy(), frame["claim"].to_numpy())
        assert (row["clustered_low"], row["clustered_high"]) == pytest.approx(expected)
        assert row["n_claims"] == frame["claim"].nunique()


def test_one_claim_has_no_clustered_interval():
    result = validation(high_pairs([[3, 1], [0, 4]]))
    assert result["validation"][0]["clustered_low"] is None
    assert "all judgments are of one claim" in result["warnings"][1]


def test_kappa_is_null_where_gold_never_changes_side():
    result = validation(high_pairs([[5, 1], [0, 0]]))
    assert result["validation"][0]["kappa"] is None
    assert "always on the same side" in result["warnings"][1]


def test_kappas_interval_is_the_accuracys_on_its_scale():
    tables = [[[9, 0], [0, 9]], [[8, 1], [0, 9]], [[2, 7], [6, 3]]]
    frames = (high_pairs(table, claim=str(i)) for i, table in enumerate(tables))
    (row,) = validation(*frames)["validation"]
    # Gold is on each side equally often, so chance is one half and kappa is 2 x accuracy - 1.
    ends = [2 * row[end] - 1 for end in ("clustered_low", "clustered_high")]
    assert [row["kappa_low"], row["kappa_high"]] == pytest.approx(ends)


def test_agreements_interval_is_that_of_two_annotators_hits():
    rng = np.random.default_rng(0)
    first = rng.random((6, 10)) < 0.5
    second = first ^ (rng.random((6, 10)) < np.linspace(0, 0.6, 6)[:, None])
    frames = [
        low_pairs(own[claim], annotator=name, claim=str(claim))
        for name, own in (("1", first), ("2", second))
        for claim in range(6)
    ]
    (row,) = validation(*frames)["validation_low_pairs"]
    expected = clustered_interval((first == second).ravel(), np.repeat(range(6), 10))
    assert (row["agreement_low"], row["agreement_high"]) == pytest.approx(expected)
    assert row["kappa_low"] < row["kappa"] < row["kappa_high"]


def test_with_no_preference_kappas_intervals_cover_zero_at_about_their_nominal_rate():
    """Each KPI is one simulated study. Generators differ, and annotators lean left."""
    rng = np.random.default_rng(0)
    studies, claims, pairs = 60, 12, 4
    kpi, claim, annotator, pair = np.indices((studies, claims, 2, pairs)).reshape(4, -1)
    gold_left = (pair + annotator) % 2 == 0
    pull = rng.normal(0, 1.2, (studies, claims))[kpi, claim] * np.where(gold_left, 1, -1)
    gold, other = (np.char.add(name, pair.astype(str)) for name in "go")
    high = pd.DataFrame({"kpi": kpi, "claim": claim, "annotator": annotator, "gold": gold}).assign(
        left=np.where(gold_left, gold, other),
        right=np.where(gold_left, other, gold),
        left_chosen=rng.logistic(size=len(kpi)) < pull + 0.4,
        pair_type="high",
    )
    low = high.assign(pair_type="low", gold="", left_chosen=rng.random(len(kpi)) < 0.6)
    low[["left", "right"]] += "x"
    result = validation(high, low)
    high_rows = [row for row in result["validation"] if row["pair_type"] == "high"]
    for rows in (high_rows, result["validation_low_pairs"]):
        assert len(rows) == studies
        assert np.mean([row["kappa_low"] < 0 < row["kappa_high"] for row in rows]) >= 0.88
        assert np.mean([row["kappa_high"] - row["kappa_low"] for row in rows]) < 0.8


def test_low_pairs_with_a_gold_text_also_give_its_share():
    by_gap = choices("a>b", "c<d", "e>f", "g>h", pair_type="low", gold=["a", "d", "f", ""])
    result = validation(by_gap)
    (row,) = result["validation_low_pairs"]
    assert (row["n"], row["n_gold"], row["gold_share"]) == (4, 3, 2 / 3)
    assert result["validation"][0]["accuracy"] is None
