"""Each annotator's own taste for techniques and styles, and their own habit of side.

The means allow for every annotator exactly, at a cost that grows in step with their number. The
covariance does so for the few who judged most. The rest are the *crowd*: their tastes add noise
to each of their choices, and their mean taste counts as one more annotator's.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.layout import Factors, Layout
from analysis.ranking.effects.variation.blocks import in_blocks, scaled, stacked_rows, times

# The most coefficients that annotators add to the dense system, whose time grows with their cube.
MAX_DENSE_TASTES = 300
_LEAST_CROWD_SHARE = 1e-9


@dataclass(frozen=True, eq=False)
class TasteTerms:
    """Which coefficients of taste each choice carries."""

    factors: Factors
    choices: Comparisons
    # By annotator, their place in the dense system. The crowd shares the last. The last
    # annotator stands for any whom the fit has not seen.
    places: np.ndarray
    n_places: int

    @classmethod
    def of(cls, layout: Layout, choices: Comparisons, *, differ: bool) -> Self:
        factors = layout.tastes if differ else Factors.of(len(layout.texts), {})
        sizes = np.append(np.bincount(choices.judges), 0)
        dense = (sizes > 0) & (sizes * MAX_DENSE_TASTES >= sizes.sum() * factors.width)
        places = np.where(dense, dense.cumsum() - 1, dense.sum())
        return cls(factors, choices, places, int(dense.sum()) + 1)

    def on(self, choices: Comparisons) -> Self:
        return self if choices is self.choices else replace(self, choices=choices)

    @cached_property
    def annotator(self) -> np.ndarray:
        if self.choices.annotators is None:
            return np.full(len(self.choices.signs), len(self.places) - 1)
        return self.choices.annotators.clip(max=len(self.places) - 1)

    @cached_property
    def in_crowd(self) -> np.ndarray:
        return self.places[self.annotator] == self.n_places - 1

    @cached_property
    def gaps(self) -> sparse.csr_array:
        """Choices x coefficients: the left text's levels less the right's. The last is the side."""
        levels = self.factors.indicators
        if not self.factors.width:
            return sparse.csr_array((len(self.annotator), 0))
        gaps = levels[self.choices.left, :-1] - levels[self.choices.right, :-1]
        return sparse.hstack([gaps, np.ones((len(self.annotator), 1))], format="csr")

    @cached_property
    def by_annotator(self) -> sparse.csr_array:
        return in_blocks(self.gaps, self.annotator, len(self.places))

    @cached_property
    def by_place(self) -> sparse.csr_array:
        """The choices' columns in the dense system: the shared side term, and then the tastes."""
        tastes = in_blocks(self.gaps, self.places[self.annotator], self.n_places)
        return sparse.hstack([np.ones((len(self.annotator), 1)), tastes], format="csr")

    @cached_property
    def showings(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """As `np.unique` gives them: the choices that differ in their texts or their place."""
        pairs = self.choices.left * len(self.choices.texts) + self.choices.right
        keys = pairs * self.n_places + self.places[self.annotator]
        return np.unique(keys, return_index=True, return_inverse=True)

    def quadratic(self, matrices: np.ndarray) -> np.ndarray:
        """Each choice's variance, under a covariance of tastes for each annotator."""
        return self.gaps.multiply(self.by_annotator @ stacked_rows(matrices)).sum(axis=1)

    def information(self, weights: np.ndarray) -> np.ndarray:
        """For each annotator, what choices of these precisions tell of their tastes."""
        products = self.by_annotator.T @ scaled(self.gaps, weights)
        return products.toarray().reshape(len(self.places), *[self.factors.width] * 2)


class TastePosterior:
    """The tastes, given everything else."""

    def __init__(
        self, tastes: TasteTerms, weights: np.ndarray, scales: Mapping[str, float]
    ) -> None:
        self.tastes, self._weights = tastes, weights
        self.prior = tastes.factors.sds(scales) ** 2
        self._information = tastes.information(weights)
        self._covariance = np.linalg.inv(self._information + np.diag(1 / self.prior))
        # The share of a crowd's choice that goes to learning its annotator's taste.
        self.own_variances = self.variances(tastes)
        self.leverage = weights * self.own_variances

    def means(self, observed: np.ndarray) -> np.ndarray:
        """From weighted observations of the choices, a column each."""
        return times(self._covariance, self.tastes.by_annotator.T @ observed)

    def without_tastes(self, observed: np.ndarray) -> np.ndarray:
        """Weighted observations, less what tastes can explain of them."""
        return observed - self._weights[:, None] * (self.tastes.by_annotator @ self.means(observed))

    def variances(self, tastes: TasteTerms) -> np.ndarray:
        """What each of the crowd's choices gains from its own annotator's taste."""
        if not tastes.in_crowd.any():
            return np.zeros(len(tastes.annotator))
        return tastes.quadratic(self._covariance) * tastes.in_crowd

    def side_variances(self) -> np.ndarray:
        """For each choice, that of its annotator's habit of side."""
        return self._covariance[self.tastes.annotator, -1, -1]

    def dense_prior(self) -> np.ndarray:
        """The prior variances of the dense system's tastes.

        The crowd's mean taste has what it takes to leave each level as uncertain as it truly is.
        """
        tastes, crowd = self.tastes, self.tastes.places == self.tastes.n_places - 1
        own = self._information[crowd]
        true = np.einsum("aij,aij->i", own, self._covariance[crowd] / self.prior[:, None])
        noisy = tastes.gaps.power(2).T @ ((1 - self.leverage) * self._weights * tastes.in_crowd)
        with np.errstate(divide="ignore", invalid="ignore"):
            lacking = np.nan_to_num(1 / true - 1 / noisy)
        for span in tastes.factors.spans.values():
            # Only the differences between a factor's levels are ever seen.
            lacking[span] *= 1 - 1 / n if (n := span.stop - span.start) > 1 else 1
        pooled = lacking.clip(_LEAST_CROWD_SHARE * self.prior, self.prior)
        return np.concatenate([np.tile(self.prior, tastes.n_places - 1), pooled])

    def coefficient_variances(self, dense: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Annotators x coefficients, from the dense system's variances of tastes and of margins."""
        tastes = self.tastes
        dense = dense.reshape(tastes.n_places, len(self.prior))
        variances, crowd = dense[tastes.places], tastes.places == tastes.n_places - 1
        given = self._covariance[crowd]
        variances[crowd] = np.einsum("aii->ai", given)
        if tastes.in_crowd.any():
            doubt = tastes.information(self._weights**2 * margins)[crowd]
            variances[crowd] += np.einsum("aij,aij->ai", given @ doubt, given)
            variances[crowd] += (np.eye(len(self.prior)) - given / self.prior) ** 2 @ dense[-1]
        return variances
