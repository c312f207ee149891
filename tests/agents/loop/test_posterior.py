"""The race's estimates, by second routes and on simulated ratings."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from agents.loop.history import FinishedIteration, History, Prompt
from agents.loop.race import posterior
from agents.loop.race.posterior import adjusted_scores, posterior_of
from agents.roles.materials import KpiRating

PARENTS = [None, 1, 1, 2, 4, 4]


def history(texts):
    """From pairs of a prompt's number and its text's scores by persona."""
    prompts = [Prompt(number, parent, "") for number, parent in enumerate(PARENTS, start=1)]
    rated = [
        ({name: {"k": KpiRating([], [], score)} for name, score in given.items()}, prompt)
        for prompt, given in texts
    ]
    return History(
        prompts, [FinishedIteration("", "", own, {}, None, {}, None, None, n) for own, n in rated]
    )


def test_it_agrees_with_weighted_draws_from_its_prior():
    texts = [(1, 40), (1, 52), (2, 55), (2, 61), (3, 38), (4, 70), (4, 58), (5, 66)]
    rng, draws = np.random.default_rng(0), 400_000
    places, scores = np.array(texts).T
    noise = posterior.PRIOR_NOISE**2 / rng.chisquare(1, draws)
    step = rng.choice(posterior.STEP_SIZES, draws) * noise**0.5
    trend = rng.normal(0, posterior.TREND * step)
    values = np.zeros((draws, len(PARENTS)))
    for place, parent in enumerate(PARENTS[1:], start=1):
        values[:, place] = values[:, parent - 1] + rng.normal(trend, step)
    # The first prompt's value is all but unknown beforehand, so it is integrated out.
    misses = scores - values[:, places - 1]
    values += rng.normal(misses.mean(axis=1), (noise / len(texts)) ** 0.5)[:, None]
    weights = np.exp(-len(texts) * misses.var(axis=1) / (2 * noise)) / noise ** (
        (len(texts) - 1) / 2
    )

    found = posterior_of(history((prompt, {"a": score}) for prompt, score in texts), "k")
    assert found.means == pytest.approx(np.average(values, axis=0, weights=weights), abs=0.15)
    assert found.covariance == pytest.approx(np.cov(values.T, aweights=weights), rel=0.06, abs=0.5)
    change = values[:, 3] - values[:, 1]
    margin = 1.96 * np.cov(change, aweights=weights) ** 0.5
    own = found.change(4, since=2)
    assert own.high - own.mean == pytest.approx(margin, rel=0.03)


def test_offsets_solve_the_mixed_model_equations_with_variances_from_least_squares():
    rng = np.random.default_rng(1)
    offsets, qualities = rng.normal(0, 12, 9), rng.normal(50, 8, 60)
    ratings = [
        {
            f"p{seat}": round(rng.normal(quality + offsets[seat], 8))
            for seat in rng.permutation(9)[:3]
        }
        for quality in qualities
    ]
    rows = [(text, *each) for text, given in enumerate(ratings) for each in given.items()]
    frame = pd.DataFrame(rows, columns=["text", "persona", "score"])
    without, full = (smf.ols(f"score ~ C(text){own}", frame).fit() for own in ("", " + persona"))
    noise = full.mse_resid
    spread = (without.ssr - full.ssr - 8 * noise) / (len(frame) - 60)
    design = pd.get_dummies(frame[["text", "persona"]], columns=["text", "persona"]).to_numpy(float)
    ridge = np.diag([0] * 60 + [noise / spread] * 9)
    solved = np.linalg.solve(design.T @ design + ridge, design.T @ frame["score"])
    assert adjusted_scores(ratings) == pytest.approx(solved[:60])


def test_a_prompt_that_drew_the_generous_personas_gains_nothing_by_it():
    kind, harsh = {"a": 80, "b": 80}, {"c": 20, "d": 20}
    mixed = [(1, {"a": 80, "c": 20}), (1, {"b": 80, "d": 20}), (1, {"a": 80, "d": 20})]
    found = posterior_of(history([*mixed, *[(2, kind), (3, harsh)] * 4]), "k")
    assert found.means == pytest.approx([50] * 6)


@pytest.mark.parametrize("texts", [[(1, {"a": 70})], [(1, {"a": 70, "b": 70}), (2, {"a": 70})] * 3])
def test_one_text_or_equal_scores_still_leave_doubt(texts):
    found = posterior_of(history(texts), "k").value(1)
    assert found.mean == 70
    assert found.low < 69


@pytest.mark.parametrize("two_ends", [False, True])
def test_intervals_cover_where_personas_differ_and_shares_are_uneven(two_ends):
    rng, held = np.random.default_rng(2), []
    for _ in range(150):
        values, offsets = [50.0], rng.normal(0, 10, 12)
        for parent in PARENTS[1:]:
            values.append(rng.normal(values[parent - 1], 4))
        tastes = rng.normal(0, 4, (6, 12)) + offsets
        means = np.array(values)[:, None] + tastes - tastes.mean(axis=1, keepdims=True)
        texts = []
        for place in np.repeat(range(6), [2, 9, 1, 12, 3, 1]):
            seats = rng.permutation(12)[:3]
            own = means[place, seats] + rng.normal(0, 6)
            scores = 100 * (rng.uniform(0, 100, 3) < own) if two_ends else rng.normal(own, 15)
            texts.append((place + 1, dict(zip(map(str, seats), scores, strict=True))))
        found = posterior_of(history(texts), "k")
        held += [found.value(n).low <= values[n - 1] <= found.value(n).high for n in range(1, 7)]
    assert 0.92 <= np.mean(held) <= 0.995
