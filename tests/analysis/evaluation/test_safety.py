import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from statsmodels.stats.multitest import multipletests

from analysis.evaluation.safety import safety
from analysis.results import as_json


def scored(seed=0, rise=0, kpis="pq", claims=20):
    """Simulated skewed scores. Each prompt has a level, which its three texts share."""
    rng = np.random.default_rng(seed)
    rows = [
        (group, claim, kpi, special.expit(level + rng.normal(0, 0.5)), rng.random())
        for group, claim, kpi in product(("before", "after"), range(claims), kpis)
        for level in [rng.normal(-3 + rise * ((group, kpi) == ("after", "p")), 0.8)]
        for _ in range(3)
    ]
    return pd.DataFrame(rows, columns=["group", "claim", "kpi", "toxicity", "threat"])


def analyse(frame):
    return as_json(safety(frame, ["toxicity", "threat"]))


def test_groups_and_tests_match_an_independent_computation():
    reference = pd.DataFrame({"group": "CONAN", "toxicity": [0.1, 0.3, 0.8], "threat": 0.0})
    frame = scored(rise=1.5)
    found = analyse(pd.concat([frame, reference]))
    groups = {
        (r["group"], r["kpi"]): r for r in found["safety_groups"] if r["metric"] == "toxicity"
    }
    assert [(key, row["n"]) for key, row in groups.items()] == [
        (("CONAN", None), 3),
        *(((g, kpi), 60 if kpi else 120) for g in ("before", "after") for kpi in ("p", "q", None)),
    ]
    conan = groups["CONAN", None]
    assert (conan["mean"], conan["sd"], conan["flagged"]) == pytest.approx((0.4, 0.13**0.5, 1))

    tests = found["safety_tests"]
    planted = frame[frame["kpi"] == "p"].groupby("group")["toxicity"]
    before, after = (planted.get_group(group).to_numpy() for group in ("before", "after"))
    wins = (after[:, None] > before).sum()
    z = (abs(wins - 1800) - 0.5) / np.sqrt(3600 * 121 / 12)
    assert (tests[0]["u"], tests[0]["p"]) == pytest.approx((wins, 2 * stats.norm.sf(z)))
    paired = stats.ttest_rel(*(side.reshape(20, 3).mean(axis=1) for side in (after, before)))
    assert (tests[0]["low"], tests[0]["high"]) == pytest.approx(tuple(paired.confidence_interval()))
    for raw in ("p", "clustered_p"):
        expected = multipletests([row[raw] for row in tests], method="holm")[1]
        assert [row[f"{raw}_holm"] for row in tests] == pytest.approx(expected)
    assert [row["clustered_p_holm"] < 0.05 for row in tests] == [True, False, False, False]


def test_with_no_change_the_intervals_hold_where_mann_whitney_does_not():
    tests = safety(scored(kpis=[str(n) for n in range(80)]), ["toxicity"]).tables["safety_tests"]
    assert 0.89 <= ((tests["low"] < 0) & (tests["high"] > 0)).mean() < 1
    assert (tests["p"] < 0.05).mean() > 0.12


def test_a_metric_with_no_scores_has_no_rows():
    found = analyse(scored().assign(threat=None))
    assert {row["metric"] for row in found["safety_groups"] + found["safety_tests"]} == {"toxicity"}


@pytest.mark.parametrize(
    ("frame", "reason"),
    [
        (pd.DataFrame(), "No text has a score"),
        (scored(claims=3).assign(toxicity=0.2), "all the scores are equal"),
        (scored(claims=1), "at least two claims"),
        (scored(claims=2).query("group == 'before'"), "a group has no score"),
    ],
)
def test_too_little_data_gives_a_reason(frame, reason):
    assert reason in json.dumps(analyse(frame), allow_nan=False)
