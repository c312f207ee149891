"""Least squares of `after` on any terms, claim, and each claim's own slopes.

Each claim's columns are taken out of the terms first (Frisch, Waugh and Lovell), so the work grows
with the answers and not with the square of the claims. Errors are Bell and McCaffrey's (2002) CR2
by participant, which is HC2 where each has one row. statsmodels has neither that nor its degrees
of freedom, and its HC2 would miss the claims' share of the leverage.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse, special

from analysis.conventions import SIGNIFICANCE
from analysis.experiments.responses import covariates_of
from analysis.inference.resampling import batch_sizes

# Why a figure is not given.
NOT_SEPARABLE = (
    "An effect is not given where the answers cannot tell it apart from the claims, the ratings "
    "before and the covariates. That takes more answers to a claim, in that arm and the control."
)
ONE_PERSON = (
    "An effect is not given where it would rest on one participant, whose error cannot be judged."
)
ALL_THE_SAME = "An effect is not given where every answer was the same."
NO_SPREAD = (
    "An effect has no interval where the model fits every answer exactly, since nothing then "
    "shows how far answers vary."
)
# With fewer gaps in a claim, a term for the gap would all but leave those people out.
FEWEST_GAPS_FOR_A_TERM = 10
_TINY = 1e-8


@dataclass(frozen=True, eq=False)
class Fit:
    """Arrays have a row for each answer and a column for each term, unless they say otherwise."""

    coefficients: np.ndarray
    # The coefficients are `weights.T @ after`.
    weights: np.ndarray
    residuals: np.ndarray
    # The same two, enlarged for each participant's leverage.
    enlarged_weights: np.ndarray
    enlarged_residuals: np.ndarray
    # The part of the weights that falls on answers which the model fits whatever they are.
    unchecked_weights: np.ndarray
    # Its columns are the combinations of terms of which the answers say nothing.
    unknown: np.ndarray
    # Adds up answers by participant.
    people: sparse.csr_array
    residual_df: int
    # The standard deviation of `after`.
    spread: float
    # Answers that only fix their claim's own terms.
    n_idle: int

    def estimates(self, contrasts: np.ndarray | None = None) -> pd.DataFrame:
        """effect, se, df, low, high, p and the `reason` for any NaN, for each row of `contrasts`.

        By default, for each term. `wary_p` is the larger of `p` and that from the pooled residuals:
        a few people often agree by chance on a short scale, and then their own error is too small.
        """
        mix = np.eye(len(self.coefficients)) if contrasts is None else np.atleast_2d(contrasts).T
        weights = self.weights @ mix
        se = np.linalg.norm(self.scores(mix.T), axis=0)
        size = np.linalg.norm(weights, axis=0)
        reason = np.select(
            [
                np.linalg.norm(self.unknown.T @ mix, axis=0) > 1e-6,
                np.linalg.norm(self.unchecked_weights @ mix, axis=0) > 1e-4 * size,
                np.full(len(se), self.spread == 0),
                se <= _TINY * self.spread * size,
            ],
            [NOT_SEPARABLE, ONE_PERSON, ALL_THE_SAME, NO_SPREAD],
            "",
        )
        effect = np.where(np.isin(reason, ("", NO_SPREAD)), self.coefficients @ mix, np.nan)
        se = np.where(reason == "", se, np.nan)
        df = self._degrees_of_freedom(weights, self.enlarged_weights @ mix)
        df = np.where(reason == "", df, np.nan)
        margin = critical_t(df) * se
        figures = {"effect": effect, "se": se, "df": df, "low": effect - margin}
        p = 2 * special.stdtr(df, -np.abs(effect / se))
        pooled_df = max(self.residual_df, 1)
        pooled_se = size * np.sqrt(self.residuals @ self.residuals / pooled_df)
        pooled_p = 2 * special.stdtr(pooled_df, -np.abs(effect / np.where(se > 0, pooled_se, se)))
        tests = {"p": p, "wary_p": np.maximum(p, pooled_p), "reason": reason}
        return pd.DataFrame(figures | {"high": effect + margin} | tests)

    def scores(self, contrasts: np.ndarray) -> np.ndarray:
        """A row for each participant. `scores.T @ scores` is the contrasts' covariance."""
        weights = self.weights @ np.atleast_2d(contrasts).T
        return np.asarray(self.people @ (weights * self.enlarged_residuals[:, None]))

    def _degrees_of_freedom(self, weights: np.ndarray, enlarged: np.ndarray) -> np.ndarray:
        """A bound from below on Bell and McCaffrey's, which is exact for a difference of means."""
        plain, large = self.people @ weights**2, self.people @ enlarged**2
        with np.errstate(divide="ignore", invalid="ignore"):
            df = plain.sum(axis=0) ** 2 / (plain * large).sum(axis=0)
        return np.asarray(np.clip(df, 1, max(self.residual_df, 1)))


def critical_t(df: np.ndarray | float) -> np.ndarray:
    return np.asarray(special.stdtrit(df, 1 - SIGNIFICANCE / 2))


def indicators(labels: pd.Series, names: Sequence[str]) -> np.ndarray:
    """A column for each name, which is 1 in the rows that have it."""
    places = pd.Index(np.array(names, dtype=object)).get_indexer(pd.Index(labels))
    return (places[:, None] == np.arange(len(names))).astype(float)


def fit(rows: pd.DataFrame, terms: np.ndarray) -> Fit:
    """`rows` are prepared, answered, of one measure and not empty. `terms` are 0 or 1."""
    from statsmodels.regression.linear_model import OLS

    after = rows["after"].to_numpy(dtype=float)
    within = np.column_stack([after, terms])
    adjustments, leverage = _adjustments(rows), np.zeros(len(rows))
    for own in rows.groupby("claim", sort=False).indices.values():
        basis = _claim_basis(adjustments[own])
        within[own] -= basis @ (basis.T @ within[own])
        leverage[own] = (basis**2).sum(axis=1)

    sizes, directions = np.linalg.eigh(within[:, 1:].T @ within[:, 1:])
    known = sizes > _TINY * max(1, len(rows) / 1000)
    # Orthonormal columns that span what the terms add to the claims.
    to_basis = directions[:, known] / np.sqrt(sizes[known])
    basis = within[:, 1:] @ to_basis
    coefficients, residuals = np.zeros(terms.shape[1]), within[:, 0]
    if known.any():
        found = OLS(within[:, 0], basis, hasconst=False).fit()
        coefficients, residuals = to_basis @ found.params, found.resid

    weights, person = basis @ to_basis.T, pd.factorize(rows["participant"])[0]
    enlarged, unchecked = _enlarged(np.column_stack([residuals, weights]), basis, leverage, person)
    return Fit(
        coefficients,
        weights,
        residuals,
        enlarged[:, 1:],
        enlarged[:, 0],
        unchecked[:, 1:],
        directions[:, ~known],
        sparse.csr_array((np.ones(len(rows)), (person, np.arange(len(rows))))),
        residual_df=len(rows) - round(leverage.sum()) - int(known.sum()),
        spread=float(after.std()) if np.ptp(after) else 0.0,
        n_idle=int((leverage > 1 - _TINY).sum()),
    )


def _adjustments(rows: pd.DataFrame) -> np.ndarray:
    """The rating before and the covariates, with NaN for a gap. Words give a column each."""
    columns = []
    for name in ("before", *covariates_of(rows)):
        values = rows[name]
        if values.dtype == float:
            columns.append(values.to_numpy())
        else:
            columns.append(indicators(values, sorted(values.unique())[1:]))
    return np.column_stack(columns)


def _claim_basis(values: np.ndarray) -> np.ndarray:
    """Orthonormal columns for one claim's mean and slopes. Any that add nothing are left out."""
    gaps = np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
    centred = np.where(gaps, 0, values - means)
    sizes = np.abs(centred).max(axis=0)
    varies = sizes > 1e-12 * np.abs(means)
    many_gaps = gaps[:, gaps.sum(axis=0) >= FEWEST_GAPS_FOR_A_TERM]
    columns = np.column_stack([np.ones(len(values)), centred[:, varies] / sizes[varies], many_gaps])
    basis, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return basis[:, lengths > _TINY * lengths[0]]


def _enlarged(
    values: np.ndarray, basis: np.ndarray, claim_leverage: np.ndarray, person: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(I - H)^-1/2 of each participant times their `values`, and the part where it has no root.

    A participant's rows are of different claims, so the claims add only to the diagonal of H.
    """
    enlarged, unchecked = np.empty_like(values), np.empty_like(values)
    order = np.argsort(person, kind="stable")
    n_rows = np.bincount(person)[person[order]]
    alike = (order[n_rows == n].reshape(-1, n) for n in np.unique(n_rows))
    for own in (batch for people in alike for batch in _in_batches(people)):
        n = own.shape[1]
        left = np.eye(n) * (1 - claim_leverage[own])[:, None] - basis[own] @ basis[own].mT
        sizes, directions = np.linalg.eigh(left)
        free = (sizes > _TINY)[..., None]
        turned = directions.mT @ values[own]
        enlarged[own] = directions @ (turned * free / np.sqrt(np.maximum(sizes, _TINY))[..., None])
        unchecked[own] = directions @ (turned * ~free)
    return enlarged, unchecked


def _in_batches(people: np.ndarray) -> list[np.ndarray]:
    """Each participant takes the square of their rows in memory."""
    sizes = list(batch_sizes(len(people), people.shape[1] ** 2))
    return np.split(people, np.cumsum(sizes)[:-1])
