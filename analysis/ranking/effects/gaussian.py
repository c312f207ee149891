"""The effects model's posterior when each choice is taken as a normal observation of its margin.

A margin is left strength - right strength + side term + the annotator's taste. The own terms are
eliminated claim by claim, which leaves a small dense system for the shared coefficients and tastes.
"""

from collections.abc import Mapping
from functools import partial

import numpy as np
from scipy import sparse

from analysis.inference.solving import conjugate_gradients
from analysis.ranking.bradley_terry import SOLVE_TOLERANCE
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.own_terms import inverse_root, own_terms
from analysis.ranking.effects.variation.blocks import scaled, squares
from analysis.ranking.effects.variation.claims import ClaimTerms
from analysis.ranking.effects.variation.tastes import TastePosterior, TasteTerms

SIDE_SCALE = 1.0
_PAIRS_AT_ONCE = 500
# Enough for a solve that only points the way for another.
_ROUGH_TOLERANCE = 1e-2


class Gaussian:
    def __init__(
        self,
        layout: Layout,
        choices: Comparisons,
        weights: np.ndarray,
        scales: Mapping[str, float],
        tastes: TasteTerms | None = None,
    ) -> None:
        """`weights` are the observations' precisions, and `scales` the priors' SDs."""
        tastes = tastes or TasteTerms.of(layout, choices, differ=False)
        self.layout, self.weights = layout, weights
        self.tastes = TastePosterior(tastes, weights, scales)
        self._incidence = choices.incidence()
        weights = weights * (1 - self.tastes.leverage)
        self.laplacian = laplacian = choices.laplacian(weights)
        self.own = {
            claim: own_terms(laplacian[span, span], scales["text"])
            for claim, span in layout.claims.items()
        }
        self.claims = ClaimTerms(layout, laplacian, self._solve_texts, scales)

        # The dense system: the terms that texts share, then the side term and the tastes.
        design, side = layout.design, layout.design.shape[1] - 1
        weighted = scaled(tastes.by_place, weights)
        # The precision between the own terms and the dense system.
        self.coupling = np.hstack(
            [laplacian @ design[:, :side], (self._incidence.T @ weighted).toarray()]
        )
        self._response = self.solve_own(self.coupling)
        # How strengths move with the dense system, once the own terms have adjusted.
        self.loadings = -self._response
        self.loadings[:, : side + 1] += design

        precision = self.coupling.T @ self.loadings
        precision[:side, side:] = precision[side:, :side].T
        precision[side:, side:] += (tastes.by_place.T @ weighted).toarray()
        self._prior = np.append(layout.shared.sds(scales), SIDE_SCALE) ** 2
        precision += np.diag(1 / np.concatenate([self._prior, self.tastes.dense_prior()]))
        # Covariances are root @ root.T: of the shared coefficients, and of their part in strengths.
        root = inverse_root(precision)
        self.root, self._choice_root = root[: side + 1], root[side:]
        self.strength_root = self.loadings @ root

    def solve(self, by_text: np.ndarray, by_side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared coefficients and own terms that weighted observations imply, a column each.

        `by_text` nets the observations per text, and `by_side` sums them.
        """
        solved = self._covariance_times(self._totals(by_text, by_side))
        return solved[: len(self.root)], solved[len(self.root) :]

    def means(self, observed: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The shared coefficients, own terms and tastes that columns of weighted choices imply."""
        totals = self._gathered(observed)
        if self.tastes.tastes.in_crowd.any():
            near_inverse = partial(self._covariance_times, tolerance=_ROUGH_TOLERANCE)
            solved = conjugate_gradients(
                self._precision_times, totals, near_inverse, SOLVE_TOLERANCE
            )
        else:
            solved = self._covariance_times(totals)
        left_over = observed - self.weights[:, None] * self._margins(solved)
        return solved[: len(self.root)], solved[len(self.root) :], self.tastes.means(left_over)

    def own_variances(self) -> np.ndarray:
        """Of each text's term, given the dense system and the claim's terms."""
        return np.concatenate([own.variances for own in self.own.values()])

    def taste_variances(self) -> np.ndarray:
        """Of the dense system's tastes."""
        return squares(self._choice_root[1:])

    def margin_variances(self, choices: Comparisons) -> np.ndarray:
        """Of each choice's margin. A crowd's choices are taken as made with its mean taste."""
        n, tastes = len(self.layout.texts), self.tastes.tastes.on(choices)
        _, one, same = tastes.showings
        rows = sparse.hstack([choices.among(one).incidence(), tastes.by_place[one]], format="csr")
        root = np.vstack([self.strength_root, self._choice_root])
        left, right = choices.left[one], choices.right[one]
        variances = squares(rows[:, :n] @ self.claims.root)
        for start in range(0, len(one), _PAIRS_AT_ONCE):
            batch = slice(start, start + _PAIRS_AT_ONCE)
            variances[batch] += squares(rows[batch] @ root)
        for claim, span in self.layout.claims.items():
            own = slice(*np.searchsorted(left, [span.start, span.stop]))
            ends = left[own] - span.start, right[own] - span.start
            variances[own] += self.own[claim].gap_variances(*ends)
        return variances[same]

    def solve_own(self, columns: np.ndarray, tolerance: float = SOLVE_TOLERANCE) -> np.ndarray:
        solved = self._solve_texts(columns, tolerance)
        for span in self.layout.claims.values() if self.claims.root.size else ():
            root = self.claims.root[span]
            solved[span] += root @ (root.T @ columns[span])
        return solved

    def _solve_texts(self, columns: np.ndarray, tolerance: float = SOLVE_TOLERANCE) -> np.ndarray:
        solved = np.empty(columns.shape)
        for claim, span in self.layout.claims.items():
            solved[span] = self.own[claim].solve(columns[span], tolerance)
        return solved

    # The rest work on the shared coefficients stacked on the own terms.

    def _totals(self, by_text: np.ndarray, by_side: np.ndarray) -> np.ndarray:
        shared = self.layout.design.T @ by_text
        shared[-1] += by_side
        return np.concatenate([shared, by_text])

    def _gathered(self, observed: np.ndarray) -> np.ndarray:
        observed = self.tastes.without_tastes(observed)
        return self._totals(self._incidence.T @ observed, observed.sum(axis=0))

    def _margins(self, stack: np.ndarray) -> np.ndarray:
        shared, own = np.split(stack, [len(self.root)])
        return self._incidence @ (self.layout.design @ shared + own) + shared[-1]

    def _precision_times(self, stack: np.ndarray) -> np.ndarray:
        shared, own = np.split(stack, [len(self.root)])
        prior = np.concatenate([shared / self._prior[:, None], self.claims.prior_precision(own)])
        return prior + self._gathered(self.weights[:, None] * self._margins(stack))

    def _covariance_times(
        self, totals: np.ndarray, tolerance: float = SOLVE_TOLERANCE
    ) -> np.ndarray:
        shared, own = np.split(totals, [len(self.root)])
        dense = -(self._response.T @ own)
        dense[: len(shared)] += shared
        root = np.vstack([self.root, self._choice_root[1:]])
        dense = root @ (root.T @ dense)
        own = self.solve_own(own, tolerance) - self._response @ dense
        return np.concatenate([dense[: len(shared)], own])
