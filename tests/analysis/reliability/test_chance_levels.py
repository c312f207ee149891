"""The design and the shuffle tests together, on simulated annotators."""

import pandas as pd
import pytest

from analysis.report import build_report
from tests.analysis.simulated import study


def simulated_report(claims, *sizes, **behaviour):
    frames = (study(*sizes, seed=c, claim=str(c), **behaviour)[0] for c in range(claims))
    return build_report(
        pd.concat(frames),
        ["consistency", "concordance"],
        consistency_permutations=199,
        concordance_permutations=199,
    )


@pytest.mark.parametrize("left_bias", [0, 1])
def test_random_clicking_gives_about_uniform_p(left_bias):
    report = simulated_report(40, 130, 5, 170, sd=0, left_bias=left_bias)
    assert report.consistency["chance_r"].max() < 0.8
    assert 0.01 <= (report.consistency["p"] <= 0.05).mean() <= 0.08
    assert 0.45 < report.consistency["p"].mean() < 0.62
    assert (report.concordance["p"] <= 0.05).sum() <= 5
    assert 0.4 < report.concordance["p"].mean() < 0.75


def test_consistent_annotators_are_detected_in_the_papers_design():
    report = simulated_report(3, 130, 5, 170, sd=10)
    assert (report.consistency["p"] < 0.05).mean() > 0.9
    assert (report.concordance["p"] < 0.05).all()
    assert (report.concordance["n_texts"] == 130).all()


def test_small_shares_leave_r_room_to_vary():
    report = simulated_report(1, 130, 20, 40, sd=10)
    assert report.consistency["chance_r"].max() < 0.9
    assert (report.consistency["r"] - report.consistency["chance_r"]).mean() > 0.1
