from collections import Counter
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.report import build_report
from tests.analysis.simulated import choices, study

RESULTS = st.lists(
    st.builds(lambda t, won: t[0] + won + t[1], st.permutations("abcdef"), st.sampled_from("<>")),
    min_size=1,
    max_size=20,
)


def plain_r(lefts, rights, left_chosen):
    rows = zip(lefts, rights, left_chosen, strict=True)
    outcomes = [(a, b) if chosen else (b, a) for a, b, chosen in rows]
    score = Counter(winner for winner, _ in outcomes)
    score.subtract(loser for _, loser in outcomes)
    points = [1 if score[w] > score[x] else 0.5 if score[w] == score[x] else 0 for w, x in outcomes]
    return 2 * sum(points) / len(points) - 1


def consistency(frame, permutations=200):
    return build_report(frame, ["consistency"], consistency_permutations=permutations)


@given(RESULTS)
def test_r_matches_a_plain_count(results):
    frame = choices(*results)
    row = consistency(frame, 1).consistency.iloc[0]
    assert row["r"] == pytest.approx(plain_r(frame["left"], frame["right"], frame["left_chosen"]))
    assert row["n_pairs"] == len(results)
    assert row["n_texts"] == len({*frame["left"], *frame["right"]})


def test_chance_and_p_match_a_listing_of_every_shuffle():
    frame = choices("a>b", "c<a", "a>d", "b>c", "d<b", "c>d", "e<d")
    left, right, chosen = frame["left"], frame["right"], frame["left_chosen"]
    every_r = np.array([plain_r(left, right, order) for order in set(permutations(chosen))])
    # Enough shuffles to need more than one batch.
    row = consistency(frame, 300_000).consistency.iloc[0]
    assert row["chance_r"] == pytest.approx(every_r.mean(), abs=0.003)
    assert row["p"] == pytest.approx((every_r >= plain_r(left, right, chosen)).mean(), abs=0.003)


def test_p_counts_the_observed_choices_as_one_shuffle():
    frame, _ = study(20, 1, 150, sd=5)
    assert consistency(frame, 99).consistency["p"].item() == 1 / 100


def test_an_annotator_who_always_picks_left_is_never_significant():
    report = consistency(choices("a>b", "b>c", "a>c"))
    assert report.consistency[["r", "chance_r", "p"]].iloc[0].tolist() == [1, 1, 1]
    assert any("Shuffling constant choices changes nothing" in w for w in report.warnings)


def test_sparse_conditions_share_one_uninformative_warning():
    frame = pd.concat(choices("a>b", "c<d", annotator=str(i)) for i in range(45))
    (warning,) = consistency(frame).warnings
    assert "uninformative" in warning
    assert warning.endswith("annotator 2, claim 1, k; and 42 more.")
