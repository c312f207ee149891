"""No report shows a group of under five people, or leaves one to be found by subtraction."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.audiences.groups import composition, groupings
from analysis.sections.audiences import audiences, participants
from analysis.sections.parts import Labels
from benchmarks.simulated_audiences import KINDS, Crowd

SECTIONS = ["participants", "audiences"]


def described(**sizes):
    """Those of `nothing` gave no answer."""
    given = [None if name == "nothing" else name for name, n in sizes.items() for _ in range(n)]
    background = pd.DataFrame({"Q": given})
    table = composition(groupings(background, background.index.astype(str)))
    return dict(zip(table["answer"], table["n_people"], strict=True))


@pytest.mark.parametrize(
    ("sizes", "shown"),
    [
        ({"a": 5, "b": 9}, {"a": 5, "b": 9}),
        ({"a": 5, "b": 9, "c": 4}, {"a": 5, "b (and a few others)": 13}),
        ({"a": 5, "b": 9, "nothing": 1}, {"a": 5, "b (and a few others)": 10}),
        ({"a": 5, "b": 4, "c": 1}, {"a": 5, "Other or no answer": 5}),
        ({"a": 5, "b": 1, "nothing": 7}, {"a": 5, "Other or no answer": 8}),
        ({"a": 4, "b": 4, "nothing": 9}, {}),
    ],
)
def test_rare_answers_are_counted_with_others(sizes, shown):
    assert described(**sizes) == shown


@given(st.dictionaries(st.sampled_from(["a", "b", "c", "d", "nothing"]), st.integers(1, 9)))
def test_what_is_shown_is_large_and_leaves_no_small_rest(sizes):
    shown = described(**sizes)
    assert sum(shown.values()) in (0, sum(sizes.values()))
    assert all(n >= 5 for n in shown.values())
    named = {answer.split()[0] for answer in shown} - {"Other"}
    assert named == {answer for answer, n in sizes.items() if n >= 5} - {"nothing"}


def test_a_frame_as_pandas_reads_it_gives_plain_answers_in_order():
    background = pd.DataFrame({"Age": [10.0] * 5 + [9.0] * 5 + [np.nan] * 5, "Empty": ""})
    [age] = groupings(background, background.index.astype(str))
    assert age.answers == ("9", "10")
    with pytest.raises(ValueError, match="one row for each person"):
        groupings(background.set_axis([1] * 15), pd.Index(["1"]))


@pytest.mark.parametrize("kind", KINDS)
def test_a_rare_answer_is_nowhere_in_a_report(kind):
    study = KINDS[kind](Crowd(70), np.random.default_rng(0))
    answers = ["Beekeeper"] * 3 + ["Baker"] * 37 + ["Teacher"] * 30
    background = pd.DataFrame({"Job": answers, "Town": [f"Town{n}" for n in range(70)]})
    report = study.builder(study.rows, SECTIONS, background=background).complete()
    written = [section.write(report, Labels({}, {})) for section in (participants, audiences)]
    methods = [say(report) for s in (participants, audiences) for say in s.SECTION.methods.values()]
    everything = json.dumps(report.to_dict(), allow_nan=False) + repr(written) + repr(methods)
    assert "Teacher" in written[1].section.figures[0].svg
    assert "Beekeeper" not in everything
    assert "Town1" not in everything
    for table in (report.participants, report.audiences):
        assert table.drop_duplicates("answer")["n_people"].sum() == report.n_annotators


def test_a_figure_of_a_few_people_in_a_large_group_is_left_out():
    study = KINDS["experiment"](Crowd(200), np.random.default_rng(0))
    in_arm = study.rows.index[study.rows["condition"] == "arm 1"]
    rare = (study.rows.index % 2 == 0) & ~study.rows.index.isin(in_arm)
    rare[in_arm[:4]] = True
    background = pd.DataFrame({"Q": np.where(rare, "some", "rest")})
    report = study.builder(study.rows, ["audiences"], background=background).complete()
    shown = report.audiences.groupby("answer")["condition"].agg(list)
    assert shown.to_dict() == {"rest": ["arm 1", "arm 2", "arm 3"], "some": ["arm 2", "arm 3"]}
    assert "would rest on under 5" in " ".join(report.warnings)


def test_drop_outs_make_no_group_large_enough():
    study = KINDS["experiment"](Crowd(60), np.random.default_rng(0))
    study.rows.loc[:3, "after"] = np.nan
    background = pd.DataFrame({"Q": ["left early"] * 8 + ["a"] * 26 + ["b"] * 26})
    report = study.builder(study.rows, SECTIONS, background=background).complete()
    assert "left early" not in json.dumps(report.to_dict())
    assert report.participants["n_people"].sum() == 56
