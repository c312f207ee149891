"""The LASSO's solver, against its optimality conditions and against another solver."""

import numpy as np
import pytest
from scipy import optimize, sparse, special

from analysis.inference.solving import ConvergenceError
from analysis.ranking import l1_logistic
from analysis.ranking.l1_logistic import Sides, fit_l1

TECHNIQUES, STYLES = 5, 4
CELLS = TECHNIQUES * STYLES
EVEN = np.full(CELLS, 1 / CELLS)
LOPSIDED = np.append(np.full(CELLS - 1, 0.1 / (CELLS - 1)), 0.9)
# The SD of the cells' strengths, their shares of the showings, and the penalty.
CASES = {
    "few kept": (1, EVEN, 2e-2),
    "nearly all kept": (1, EVEN, 3e-5),
    "separation": (1000, EVEN, 1e-3),
    "uneven shares": (1, LOPSIDED, 3e-4),
    "a cell never shown": (1, np.append(np.full(CELLS - 1, 1 / (CELLS - 1)), 0), 1e-3),
}


def problem(sd, shares, choices=20_000):
    """The sides, outcomes and counts of distinct rows, and their dummies written out."""
    rng = np.random.default_rng(0)
    technique, style = np.divmod(np.arange(CELLS), STYLES)
    crossed = np.eye(CELLS)[:, (technique > 0) & (style > 0)]
    of_cell = np.hstack([np.eye(TECHNIQUES)[technique, 1:], np.eye(STYLES)[style, 1:], crossed])
    left, right = rng.choice(CELLS, (2, choices), p=shares)
    strengths = rng.normal(0, sd, CELLS)
    won = rng.logistic(size=choices) < strengths[left] - strengths[right] + 0.3
    rows, counts = np.unique([left, right, won], axis=1, return_counts=True)
    dummies = np.hstack([of_cell[rows[0]], of_cell[rows[1]]])
    return Sides(sparse.csr_array(of_cell), rows[:2]), rows[2] == 1, 1.0 * counts, dummies


def sds_of(dummies, counts):
    means = np.average(dummies, axis=0, weights=counts)
    return np.sqrt(np.average((dummies - means) ** 2, axis=0, weights=counts))


def violation(fit, dummies, outcome, counts, penalty):
    """How far the standardised gradient is from what an optimum must have."""
    residuals = counts * (outcome - special.expit(dummies @ fit[:-1] + fit[-1])) / counts.sum()
    sds = sds_of(dummies, counts)
    assert not fit[:-1][sds == 0].any()
    centred = dummies - np.average(dummies, axis=0, weights=counts)
    pull, signs = (residuals @ centred)[sds > 0] / sds[sds > 0], np.sign(fit[:-1][sds > 0])
    gaps = np.where(signs, np.abs(pull - penalty * signs), np.abs(pull) - penalty)
    return max(gaps.max(), abs(residuals.sum()))


@pytest.mark.parametrize("case", CASES)
def test_a_reported_fit_is_the_optimum(case):
    sd, shares, penalty = CASES[case]
    sides, outcome, counts, dummies = problem(sd, shares)
    fit = fit_l1(sides, outcome, counts[:, None], penalty)[:, 0]
    assert violation(fit, dummies, outcome, counts, penalty) < 1e-8

    both = np.hstack([dummies, np.ones((len(dummies), 1))])
    both = np.hstack([both, -both])
    cost = np.tile(np.append(penalty * sds_of(dummies, counts), 0), 2)

    def loss(parts):
        margins, weights = both @ parts, counts / counts.sum()
        slope = both.T @ (weights * (special.expit(margins) - outcome))
        return weights @ (np.logaddexp(0, margins) - outcome * margins) + cost @ parts, slope + cost

    bounds = [(0, None)] * len(cost)
    other = optimize.minimize(loss, 0 * cost, jac=True, bounds=bounds, tol=1e-15)
    assert loss(np.concatenate([fit.clip(0), (-fit).clip(0)]))[0] <= other.fun + 1e-12
    assert fit == pytest.approx(np.subtract(*np.split(other.x, 2)), abs=2e-3)


@pytest.mark.parametrize("case", CASES)
def test_bootstrap_fits_err_far_less_than_they_vary_however_many_the_choices(case):
    sd, shares, penalty = CASES[case]
    sides, outcome, counts, dummies = problem(sd, shares, 200_000)
    weights = 1.0 * np.random.default_rng(1).poisson(counts, (5, len(counts))).T
    rough = fit_l1(
        sides, outcome, weights, penalty, fit_l1(sides, outcome, counts[:, None], penalty)
    )
    exact = fit_l1(sides, outcome, weights, penalty)
    for fit, own in zip(exact.T, weights.T, strict=True):
        assert violation(fit, dummies, outcome, own, penalty) < 1e-8
    spread = np.linalg.norm(exact - exact.mean(axis=1, keepdims=True))
    assert np.linalg.norm(rough - exact) < 0.05 * spread


def test_a_fit_that_has_not_converged_is_refused(monkeypatch):
    monkeypatch.setattr(l1_logistic, "_MAX_PASSES", 3)
    sides, outcome, counts, _ = problem(1, EVEN)
    with pytest.raises(ConvergenceError, match="did not converge"):
        fit_l1(sides, outcome, counts[:, None], 1e-4)
