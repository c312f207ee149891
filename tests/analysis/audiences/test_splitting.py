"""Each group's figures, and the test of whether the groups differ."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols
from statsmodels.stats.multitest import multipletests

from analysis.audiences.shuffling import Leanings, difference_p
from analysis.sections.audiences.audiences import write
from analysis.sections.parts import Labels
from benchmarks.audiences import share_found
from benchmarks.simulated_audiences import KINDS, Crowd

MAIN_TABLES = {
    "experiment, 3 claims each": "condition_effects",
    "ratings": "ratings",
    **{main: main for main in ("leaderboard", "validation", "effects", "strengths")},
}


def simulate(kind, *crowd, seed=0, **more):
    return KINDS[kind](Crowd(*crowd, **more), np.random.default_rng(seed))


def split(study, rows=None, background=None):
    rows = study.rows if rows is None else rows
    background = study.background if background is None else background
    return study.builder(rows, ["audiences"], background=background).complete()


def findings(report):
    return " ".join(write(report, Labels({}, {})).section.findings)


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.sections.audiences.drawn.dot_plot", lambda *_, **__: "")


@pytest.mark.parametrize(("kind", "main"), MAIN_TABLES.items())
def test_a_group_has_the_figures_of_the_main_analysis_of_it_alone(kind, main):
    study = simulate(kind, 200, gap=1.5)
    report = split(study)
    people = study.background.index[study.background["Kind"] == "some"]
    own = study.rows[study.rows.iloc[:, 0].isin(people)]
    alone = study.builder(own, [main]).complete()
    found = report.audiences.query("answer == 'some'").reset_index(drop=True)
    assert list(found.columns[:3]) == ["question", "answer", "n_people"]
    assert set(found["n_people"]) == {alone.n_annotators}
    assert set(found.columns) >= set(alone.to_dict()[main][0])
    shared = list(found.columns[3:])
    pd.testing.assert_frame_equal(found[shared], alone.tables[main][shared], check_dtype=False)
    assert "“Kind” clearly differ" in findings(report)
    assert "does not show that the answer is the cause" in findings(report)


@pytest.mark.parametrize("kind", ["experiment", "ratings", "leaderboard"])
def test_the_order_of_rows_and_of_people_changes_nothing(kind):
    study = simulate(kind, 60)
    rows, background = (frame.sample(frac=1, random_state=1) for frame in study[:2])
    assert split(study, rows, background).to_dict() == split(study).to_dict()


@pytest.mark.parametrize("kind", KINDS)
def test_the_sections_come_only_with_answers_and_after_the_first_screen(kind):
    study = simulate(kind, 20)
    plain = study.builder(study.rows, None).settings.sections
    unanswered = [
        pd.DataFrame(),
        study.background.assign(Kind=None),
        study.background.add_prefix("x", axis=0),
    ]
    for background in unanswered:
        assert study.builder(study.rows, None, background=background).settings.sections == plain
    builder = study.builder(study.rows, None, background=study.background)
    added = set(builder.settings.sections) - set(plain)
    assert {key: builder.specs[key].stage for key in added} == {"participants": 1, "audiences": 2}


def test_a_few_gold_answers_do_not_make_accuracy_the_main_result():
    study = simulate("effects", 30)
    rows = study.rows.assign(gold=study.rows["left"].astype(str).where(study.rows.index < 9, ""))
    assert set(split(study, rows).audience_tests["table"]) == {"effects"}


def test_groups_that_do_not_differ_are_said_not_to_and_tests_are_adjusted_together():
    study = simulate("ratings", 90, seed=2)
    report = split(study, background=study.background.assign(Side=np.arange(90) % 2))
    tests = report.audience_tests
    assert len(tests) == 4
    assert tests["p_adjusted"].tolist() == pytest.approx(
        multipletests(tests["p"], method="holm")[1]
    )
    assert "“Kind” and “Side” do not clearly differ" in findings(report)


def test_a_generous_group_differs_in_level_and_not_in_what_it_favours():
    study = simulate("ratings", 150)
    generous = (study.background["Kind"] == "some")[study.rows["annotator"]].to_numpy()
    report = split(study, study.rows.assign(rating=study.rows["rating"] + 2 * generous))
    assert "differ in how high they rate (" in findings(report)
    assert "one condition against another" not in findings(report)


def test_groups_that_differ_by_claim_show_no_interaction_where_arms_have_other_claims():
    study = simulate("experiment", 1200)
    rows, some = study.rows, (study.background["Kind"] == "some").to_numpy()
    rows.loc[rows["condition"] == "arm 1", "claim"] = 0
    rows["after"] += 30 * (some & (rows["claim"] == 0))
    assert split(study, rows.drop(columns="before")).audience_tests["p"].iloc[0] > 0.05


def test_an_experiment_s_p_is_near_that_of_the_f_test_where_that_is_exact():
    rng, found, exact = np.random.default_rng(0), [], []
    for gap in np.linspace(0, 0.4, 6):
        study = simulate("experiment", 900, seed=rng.integers(99))
        rows = study.rows.drop(columns="before").assign(claim=1, group=study.background["Kind"])
        moved = (rows["group"] == "some") & (rows["condition"] == "arm 1")
        rows["after"] = rng.normal(size=900) + gap * moved
        full, plain = (ols(f"after ~ condition {sign} group", rows).fit() for sign in "*+")
        exact.append(full.compare_f_test(plain)[1])
        found.append(split(study, rows).audience_tests["p"].iloc[0])
    assert np.abs(np.log(np.divide(found, exact))).max() < np.log(2)


def test_with_one_item_p_is_that_of_welch_s_t_over_every_division_of_the_people():
    values = np.array([0.1, 0.9, 1.3, 0.4, 2.2, 1.9, 0.8, 1.5, 3.1, 2.4, 1.1, 2.8])
    groups, people = np.repeat([0, 1], 6), np.arange(12)
    ts = [
        abs(stats.ttest_ind(values[list(one)], np.delete(values, one), equal_var=False).statistic)
        for one in combinations(people, 6)
    ]
    leanings = Leanings.of(people, 0 * people, values)
    ps = [difference_p(leanings, groups, 9999, np.random.default_rng(n)) for n in range(40)]
    assert np.median(ps) == pytest.approx(np.mean(np.array(ts) >= ts[0] - 1e-9), rel=0.1)


def test_answering_many_times_makes_nobody_count_as_many():
    rng = np.random.default_rng(0)
    people, values, groups = np.arange(20), rng.normal(size=20), np.arange(20) % 2
    once, often = (
        difference_p(leanings, groups, 999, np.random.default_rng(0))
        for n in (1, 50)
        for leanings in [Leanings.of(people.repeat(n), 0 * people.repeat(n), values.repeat(n))]
    )
    assert once == often


@pytest.mark.parametrize(
    ("kind", "crowd"),
    [
        ("experiment, 3 claims each", Crowd(200, noisy=2)),
        ("ratings", Crowd(100, noisy=2, busy=3)),
        ("validation", Crowd(60, busy=4)),
    ],
)
def test_false_differences_are_rare_though_the_smallest_group_is_unlike_the_rest(kind, crowd):
    """benchmarks/audiences.py has the precise rates. Of 100, over 12 comes once in 700 by luck."""
    assert share_found(kind, crowd, 100) <= 0.12


def test_only_the_largest_groups_of_many_are_compared():
    study = simulate("ratings", 150)
    town = np.r_[np.arange(75) % 15, np.arange(75) % 12]
    report = split(study, background=pd.DataFrame({"Town": town}))
    assert set(report.audiences["answer"]) == set(map(str, range(12)))
    assert "Only the 12 largest groups" in " ".join(report.warnings)


def test_where_all_answer_alike_there_is_no_test_and_a_reason():
    study = simulate("ratings", 60)
    report = split(study, study.rows.assign(rating=3))
    assert report.audience_tests["p"].isna().all()
    assert "could not be compared" in findings(report)
    assert "all answered alike" in " ".join(report.warnings)
