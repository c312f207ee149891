from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from analysis.document import Caution
from analysis.judgments import prepare
from analysis.reliability.copies import copied_annotators, same_person
from analysis.report import build_report
from tests.analysis.simulated import high_pairs, study, swapped


def copies(*frames):
    return copied_annotators(prepare(pd.concat(frames))[0])


def copy_of(frame, annotator, name="copy"):
    return frame[frame["annotator"] == annotator].assign(annotator=name)


def on_the_same_pairs(annotators, pairs, sd, camps=1, seed=0):
    rng = np.random.default_rng(seed)
    left, right = rng.permutation(np.transpose(np.triu_indices(20, 1)))[:pairs].T
    who, pair = np.indices((annotators, pairs)).reshape(2, -1)
    tastes = rng.normal(0, sd, (camps, 20))
    gap = tastes[who % camps, left[pair]] - tastes[who % camps, right[pair]]
    frame = pd.DataFrame({"annotator": who.astype(str), "left": left[pair], "right": right[pair]})
    return frame.assign(claim="1", kpi="k", left_chosen=rng.logistic(size=len(who)) < gap)


def test_a_report_cautions_of_a_copy_whatever_its_sections():
    frame = study(20, 3, 60)[0]
    (warning,) = build_report(pd.concat([frame, copy_of(frame, "1")]), ["rankings"]).warnings
    assert isinstance(warning, Caution)
    assert "far beyond what agreement explains: 1 and copy." in warning
    assert not build_report(frame, ["rankings"]).warnings


def test_copies_are_found_in_part_turned_round_or_with_a_changed_answer():
    frame = on_the_same_pairs(5, 150, sd=1)
    changed = copy_of(frame, "1", "changed")
    changed.iloc[0, -1] = not changed.iloc[0, -1]
    part, turned = copy_of(frame, "3", "part")[:80], swapped(copy_of(frame, "1", "turned"))
    assert copies(frame, changed, part, turned) == [["1", "changed", "turned"], ["3", "part"]]


def test_one_copy_is_found_in_a_crowd(monkeypatch):
    monkeypatch.setattr("analysis.reliability.twins._CELLS_AT_ONCE", 20_000)
    frame = on_the_same_pairs(400, 100, sd=1)
    assert copies(frame, copy_of(frame, "377")) == [["377", "copy"]]


@pytest.mark.parametrize(
    ("annotators", "pairs", "sd", "camps"),
    [(2, 60, 50, 1), (5, 150, 20, 1), (5, 60, 30, 2), (60, 40, 10, 2), (300, 12, 2, 1)],
)
def test_honest_agreement_is_no_copy(annotators, pairs, sd, camps):
    assert not any(copies(on_the_same_pairs(annotators, pairs, sd, camps, s)) for s in range(5))


def test_unanimous_validation_and_a_shared_habit_of_side_are_no_copies():
    assert not copies(*(high_pairs([[40, 0], [0, 40]], annotator=name) for name in "ab"))
    assert not copies(on_the_same_pairs(2, 150, sd=1).assign(left_chosen=True))


@pytest.mark.parametrize(
    ("step", "n", "unlike", "expected"),
    [(61, 4, 0, True), (60, 9, 0, False), (60, 10, 0, True), (0, 50, 0, False), (61, 20, 5, False)],
)
def test_the_same_person_answers_alike_at_enough_different_times(step, n, unlike, expected):
    times = [datetime(2025, 1, 1, tzinfo=UTC) + timedelta(seconds=step * i) for i in range(n)]
    assert same_person((time, i >= unlike) for i, time in enumerate(times)) == expected
