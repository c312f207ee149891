"""Attrition and balance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis.experiments.attrition import attrition, equal_shares_p
from analysis.experiments.balance import balance
from analysis.experiments.responses import prepare
from tests.analysis.experiments.made import responses


def test_each_person_is_counted_once():
    columns = ["participant", "condition", "claim", "after", "withdrawn", "excluded"]
    rows = [
        *([1, "a", 1, 5, 0, 1], [1, "a", 2, 5, 0, 1]),
        *([2, "a", 1, 5, 0, 0], [2, "a", 2, None, 0, 0]),
        [3, "a", None, None, 1, 0],
        [4, "control", 1, None, 0, 0],
    ]
    table = attrition(prepare(pd.DataFrame(rows, columns=columns))[0])
    assert table.to_numpy().tolist() == [
        ["control", 1, 0, 1, 0, 0, 1],
        ["a", 3, 1, 1, 1, 1, pytest.approx(2 / 3)],
    ]


def test_the_attrition_test_is_fishers_for_two_small_arms_and_pearsons_for_large_ones():
    rng = np.random.default_rng(0)
    few = equal_shares_p(np.array([1, 6]), np.array([12, 12]), rng)
    assert few == pytest.approx(stats.fisher_exact([[1, 6], [11, 6]]).pvalue, abs=0.005)
    lost, sizes = np.array([200, 130, 300]), np.array([2000, 1100, 2600])
    pearson = stats.chi2_contingency([lost, sizes - lost]).pvalue
    assert equal_shares_p(lost, sizes, rng) == pytest.approx(pearson, abs=0.01)


def test_balance_counts_people_and_matches_scipy():
    frame = responses(people=150, claims_each=3)
    found = balance(prepare(frame, ["age", "party"])[0]).set_index(["variable", "condition"])
    people = frame.drop_duplicates("participant")
    ages = people.groupby("condition")["age"]
    assert set(found["n"]) == {50}
    assert found.loc["age", "mean"].to_dict() == pytest.approx(ages.mean().to_dict())
    assert found.loc["age", "p"].iloc[0] == pytest.approx(stats.kruskal(*(a for _, a in ages))[1])
    pearson = stats.chi2_contingency(pd.crosstab(people["party"], people["condition"])).pvalue
    assert found.loc["party", "p"].iloc[0] == pytest.approx(pearson, abs=0.01)


def test_balance_shows_no_group_of_a_few():
    frame = responses(people=60)
    frame.loc[:1, "party"] = "pirate"
    frame.loc[frame.index[frame["condition"] == "facts"][3:], "age"] = np.nan
    found = balance(prepare(frame, ["age", "party"])[0]).set_index(["variable", "condition"])
    assert set(found.loc["party", "category"]) == {"left", "right"}
    assert found.loc["age", "mean"].isna().tolist() == [False, True, False]


@pytest.mark.parametrize(("column", "rare"), [("party", "pirate"), ("voted", 7)])
@pytest.mark.parametrize(("n_rare", "hidden"), [(0, False), (2, True), (5, False)])
def test_a_rare_value_cannot_be_worked_out_from_the_means(column, rare, n_rare, hidden):
    frame = responses(people=60)
    frame["voted"] = frame.index % 2
    frame.loc[frame.index[:n_rare], column] = rare
    found = balance(prepare(frame, [column, "age"])[0])
    assert found["mean"].isna().tolist() == list((found["variable"] == column) & hidden)
    assert found["difference"].isna().equals(found["mean"].isna())
    assert found["p"].notna().all()
