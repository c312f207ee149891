import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, f1_score

from analysis.evaluation.fidelity import fidelity
from analysis.results import as_json


def answers(rng, skills):
    """Simulated: each persona is right with its own probability."""
    own = np.tile([True] * 5 + [False] * 5, len(skills))
    right = rng.random(len(own)) < np.repeat(skills, 10)
    personas = np.repeat(range(len(skills)), 10)
    return pd.DataFrame({"persona": personas, "own": own, "said_own": own == right})


def test_accuracy_and_f1_match_scikit_learn_each_and_overall():
    frame = answers(np.random.default_rng(0), [0.86] * 18)
    found = as_json(fidelity(frame))
    parts = [frame, *(rows for _, rows in frame.groupby("persona"))]
    for row, rows in zip(found["fidelity"] + found["fidelity_by_persona"], parts, strict=True):
        truth = rows["own"], rows["said_own"]
        assert (row["accuracy"], row["f1"]) == pytest.approx(
            (accuracy_score(*truth), f1_score(*truth))
        )
    assert found["fidelity"][0]["clustered_low"] > 0.6


def test_the_clustered_interval_covers_chance_where_personas_differ_about_it():
    rng = np.random.default_rng(0)
    frames = (answers(rng, rng.uniform(0.2, 0.8, 8)) for _ in range(40))
    rows = pd.concat(fidelity(frame).tables["fidelity"] for frame in frames)
    assert ((rows["clustered_low"] < 0.5) & (rows["clustered_high"] > 0.5)).mean() >= 0.9


def test_a_missing_answer_is_not_a_no_and_moves_chance():
    frame = pd.DataFrame({"persona": "a", "own": [1, 1, 0, 0], "said_own": [1, 1, 1, None]})
    found = as_json(fidelity(pd.concat([frame, frame.assign(persona="b", said_own=None)])))
    [overall] = found["fidelity"]
    assert (overall["n"], overall["accuracy"], overall["chance"]) == pytest.approx(
        (3, 2 / 3, 2 / 3)
    )
    for reason in ("Left out: 5 posts", "no valid answer. Applies to: persona b", "at least two"):
        assert reason in json.dumps(found, allow_nan=False)
