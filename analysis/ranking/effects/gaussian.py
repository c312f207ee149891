"""The effects model's posterior when each choice is taken as a normal observation of its margin.

A margin is left strength - right strength + side term. The own terms are eliminated claim by
claim, which leaves a small dense system for the shared coefficients.
"""

from collections.abc import Mapping

import numpy as np

from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.own_terms import inverse_root, own_terms

SIDE_SCALE = 1.0
_PAIRS_AT_ONCE = 500


class Gaussian:
    def __init__(
        self, layout: Layout, choices: Comparisons, weights: np.ndarray, scales: Mapping[str, float]
    ) -> None:
        """`weights` are the observations' precisions, and `scales` the priors' SDs."""
        self.layout = layout
        design, laplacian = layout.design, choices.laplacian(weights)
        self.laplacian = laplacian
        self.own = {
            claim: own_terms(laplacian[span, span], scales["text"])
            for claim, span in layout.claims.items()
        }
        # The precision between the own terms and the shared coefficients.
        self.coupling = laplacian @ design
        self.coupling[:, -1] = choices.net(weights)
        self._response = self.solve_own(self.coupling)
        # How strengths move with the shared coefficients, once the own terms have adjusted.
        self.loadings = design - self._response

        precision = self.coupling.T @ self.loadings
        precision[:, -1] = precision[-1]
        precision[-1, -1] += weights.sum() + SIDE_SCALE**-2
        for name, span in layout.terms.items():
            diagonal = np.arange(span.start, span.stop)
            precision[diagonal, diagonal] += scales[name] ** -2
        # Covariances are root @ root.T: of the shared coefficients, and of their part in strengths.
        self.root = inverse_root(precision)
        self.strength_root = self.loadings @ self.root

    def solve(self, by_text: np.ndarray, by_side: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The shared coefficients and own terms that weighted observations imply, a column each.

        `by_text` nets the observations per text, and `by_side` sums them.
        """
        totals = self.loadings.T @ by_text
        totals[-1] += by_side
        shared = self.root @ (self.root.T @ totals)
        return shared, self.solve_own(by_text) - self._response @ shared

    def own_variances(self) -> np.ndarray:
        """Of each own term, given the shared coefficients."""
        return np.concatenate([own.variances for own in self.own.values()])

    def margin_variances(self, choices: Comparisons) -> np.ndarray:
        """Of each choice's margin, leaving out the side term's, which is small."""
        n = len(self.layout.texts)
        pairs, pair_of_choice = choices.showings
        variances = np.zeros(len(pairs))
        for claim, span in self.layout.claims.items():
            first, last = np.searchsorted(pairs, [span.start * n, span.stop * n])
            for start in range(first, last, _PAIRS_AT_ONCE):
                batch = slice(start, min(last, start + _PAIRS_AT_ONCE))
                left, right = np.divmod(pairs[batch], n)
                gaps = self.strength_root[left] - self.strength_root[right]
                own = self.own[claim].gap_variances(left - span.start, right - span.start)
                variances[batch] = np.einsum("ij,ij->i", gaps, gaps) + own
        return variances[pair_of_choice]

    def solve_own(self, columns: np.ndarray) -> np.ndarray:
        spans = self.layout.claims
        return np.concatenate([own.solve(columns[spans[claim]]) for claim, own in self.own.items()])
