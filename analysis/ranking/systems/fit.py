"""Bradley-Terry on linked conditions: P(left wins) = logistic(left strength - right strength).

A tie is half a win. The N(0, 10^2) prior keeps an unbeaten condition finite, and makes the
strengths average 0. The texts' fit, `ranking.bradley_terry`, is for thousands of unknowns and
few votes; here there are few unknowns, and one of them can be the effect of length.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import special

from analysis.inference.solving import ConvergenceError
from analysis.judgments import TIE
from analysis.ranking.systems.votes import Votes

PRIOR_SD = 10.0
_MAX_STEPS = 200
# Of Newton's decrement, which is about the squared error in standard errors.
_TOLERANCE = 1e-16


@dataclass(frozen=True, eq=False)
class Terms:
    """A row for each vote. Its log odds are the sum of `values` times the unknowns in `columns`."""

    n_conditions: int
    n_unknowns: int
    columns: np.ndarray
    values: np.ndarray
    shares: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, votes: Votes, covariate: np.ndarray | None = None) -> Self:
        """The covariate's coefficient is the last unknown."""
        ones = np.ones(len(votes.shares))
        columns, values = [votes.left, votes.right], [ones, -ones]
        if covariate is not None:
            columns.append(np.full(len(ones), votes.size))
            values.append(covariate)
        n = votes.size + (covariate is not None)
        return cls(votes.size, n, np.array(columns).T, np.array(values).T, votes.shares, ones)

    def tempered(self) -> Self:
        """Each vote drawn towards a tie, by about one tie in all for each condition.

        As Haldane's half a win and half a loss, it gives an unbeaten condition a standard error
        that shrinks with its votes. That of the plain fit is the prior's, however often it won.
        """
        ends = self.columns[:, :2]
        extra = (0.5 / np.bincount(ends.ravel())[ends]).sum(axis=1)
        return replace(self, shares=(self.shares + TIE * extra) / (1 + extra), weights=1 + extra)

    def chances(self, unknowns: np.ndarray) -> np.ndarray:
        return special.expit(np.einsum("ij,ij->i", unknowns[self.columns], self.values))

    def total(self, amounts: np.ndarray) -> np.ndarray:
        """For each unknown, the sum of the votes' amounts times their values."""
        parts = zip(self.columns.T, self.values.T, strict=True)
        return np.sum([np.bincount(c, amounts * v, self.n_unknowns) for c, v in parts], axis=0)


@dataclass(frozen=True, eq=False)
class Fit:
    terms: Terms
    unknowns: np.ndarray
    # The model's own, which takes votes as independent; of strengths less their mean.
    covariance: np.ndarray
    # Of each vote.
    residuals: np.ndarray
    information: np.ndarray


def curvature(columns: np.ndarray, values: np.ndarray, weights: np.ndarray, n: int) -> np.ndarray:
    """X'WX, for rows of X given as in `Terms`."""
    total = np.zeros(n * n)
    for column, value in zip(columns.T, values.T, strict=True):
        cells = columns + n * column[:, None]
        total += np.bincount(cells.ravel(), (values * (value * weights)[:, None]).ravel(), n * n)
    return total.reshape(n, n)


def fitted(terms: Terms) -> Fit:
    """The posterior mode, by Newton's method."""
    n = terms.n_unknowns
    # Votes say nothing of the mean. Holding it firmly changes no difference, and no optimum.
    mean = np.zeros((n, n))
    mean[: terms.n_conditions, : terms.n_conditions] = 1 / terms.n_conditions
    centring, unknowns = np.eye(n) - mean, np.zeros(n)
    for _ in range(_MAX_STEPS):
        chances = terms.chances(unknowns)
        residuals = terms.weights * (terms.shares - chances)
        information = terms.weights * chances * (1 - chances)
        precision = curvature(terms.columns, terms.values, information, n) + np.eye(n) / PRIOR_SD**2
        covariance = centring @ np.linalg.inv(precision + mean) @ centring
        gradient = terms.total(residuals) - unknowns / PRIOR_SD**2
        step = covariance @ gradient
        if gradient @ step < _TOLERANCE:
            return Fit(terms, unknowns, covariance, residuals, information)
        unknowns = unknowns + _safe_fraction(terms, step) * step
    raise ConvergenceError(
        f"The Bradley-Terry fit of {terms.n_conditions} conditions did not converge in "
        f"{_MAX_STEPS} steps."
    )


def _safe_fraction(terms: Terms, step: np.ndarray) -> float:
    """A full step can overshoot where votes are lopsided. One that moves no vote's log odds by
    more than 1 cannot, since the curvature then changes by a factor of e at most."""
    reach = np.abs(np.einsum("ij,ij->i", step[terms.columns], terms.values)).max()
    return 1 / max(1.0, float(reach))
