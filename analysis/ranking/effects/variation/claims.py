"""A technique or a style can suit one claim better than another.

These terms are part of each text's own term, so they correlate the own terms within a claim.
"""

from collections.abc import Callable, Mapping

import numpy as np
from scipy import sparse

from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.variation.blocks import in_blocks, squares, stacked_rows, times


class ClaimTerms:
    def __init__(
        self,
        layout: Layout,
        laplacian: sparse.csr_array,
        solve_texts: Callable[[np.ndarray], np.ndarray],
        scales: Mapping[str, float],
    ) -> None:
        """`solve_texts` applies the own terms' covariance as it would be without these terms."""
        self._terms, self._text_variance = layout.claim_terms.spans, scales["text"] ** 2
        levels = layout.claim_terms.indicators @ sparse.diags_array(layout.claim_terms.sds(scales))
        claim, n, width = layout.claim_numbers, len(layout.claims), levels.shape[1]
        self._shape = n, width, width
        # From coefficients, in units of their prior SD, to texts.
        self._levels, self._dense = in_blocks(levels.tocsr(), claim, n), levels.toarray()
        overlap = self._by_claim(self._dense) + self._text_variance * np.eye(width)
        self._inverse_overlap = np.linalg.inv(overlap)

        loadings = solve_texts(self._dense) / self._text_variance
        precision = self._by_claim(laplacian @ loadings) + np.eye(width)
        self._coefficient_root = np.linalg.inv(np.linalg.cholesky(precision)).mT
        by_row = stacked_rows(self._coefficient_root)
        # Within a claim, these terms add root @ root.T to the own terms' covariance.
        self.root = in_blocks(sparse.csr_array(loadings), claim, n) @ by_row
        self._text_root = self.root - self._levels @ by_row

    def prior_precision(self, own: np.ndarray) -> np.ndarray:
        """The own terms' prior precision, times these columns."""
        # In place, since `own` can be hundreds of columns for thousands of texts.
        pull = self._levels @ times(self._inverse_overlap, self._levels.T @ own)
        pull -= own
        pull /= -self._text_variance
        return pull

    def parts(self, own: np.ndarray) -> dict[str, np.ndarray]:
        """Own terms, split into what is due to each scale."""
        pull = self.prior_precision(own[:, None])[:, 0]
        coefficients, parts = self._levels.T @ pull, {"text": self._text_variance * pull}
        term = np.arange(len(coefficients)) % max(1, self._shape[1])
        for name, span in self._terms.items():
            parts[name] = self._levels @ (
                coefficients * ((span.start <= term) & (term < span.stop))
            )
        return parts

    def excess(self, moments: np.ndarray, text_variances: np.ndarray) -> dict[str, float]:
        """For each scale, how far its coefficients' second moments exceed their prior's.

        `moments` has the own terms' means, and then the columns of a root of their covariance
        through the shared coefficients.
        """
        pull = self.prior_precision(moments)
        of_texts = squares(self._text_root) + text_variances
        text = self._text_variance * squares(pull) + of_texts / self._text_variance - 1
        of_levels = squares(self._levels.T @ pull) + squares(stacked_rows(self._coefficient_root))
        by_level = (of_levels - 1).reshape(self._shape[:2]).sum(axis=0)
        return {"text": text.sum()} | {name: by_level[s].sum() for name, s in self._terms.items()}

    def _by_claim(self, columns: np.ndarray) -> np.ndarray:
        return (self._levels.T @ columns).reshape(self._shape)
