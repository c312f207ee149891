"""One claim's choices on one KPI, as arrays."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.inference.shares import dispersion
from analysis.judgments import codes_of, signs_of

# Where nearly all is ties, the few choices are too lumpy for a normal approximation to trust.
_LEAST_DISPERSION = 0.25


@dataclass(frozen=True, eq=False)
class Comparisons:
    # The ids of the texts that appear, in natural order; `left` and `right` index it.
    texts: np.ndarray
    left: np.ndarray
    right: np.ndarray
    # +1 where the left text was chosen, -1 where the right was, and 0 in a tie.
    signs: np.ndarray
    # Who made each choice, as numbers from 0. Only the effects model reads it.
    annotators: np.ndarray | None = None

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """From prepared judgments of a single claim and KPI."""
        ends = np.concatenate([codes_of(rows, "left"), codes_of(rows, "right")])
        present, indices = np.unique(ends, return_inverse=True)
        return cls(
            texts=rows["left"].cat.categories[present].to_numpy(dtype=object),
            left=indices[: len(rows)],
            right=indices[len(rows) :],
            signs=signs_of(rows),
        )

    def where(self, keep: np.ndarray) -> Self:
        """Only some of the choices, and only the texts that appear in them."""
        ends = np.concatenate([self.left[keep], self.right[keep]])
        present, indices = np.unique(ends, return_inverse=True)
        left, right = np.split(indices, 2)
        return replace(self.among(keep), texts=self.texts[present], left=left, right=right)

    def split(self, group: np.ndarray) -> list[Self]:
        """`where` for each group of choices, in one pass. Groups count from 0, with no gaps."""
        order = np.argsort(group, kind="stable")
        return [self.where(own) for own in np.split(order, np.bincount(group).cumsum()[:-1])]

    def among(self, keep: np.ndarray) -> Self:
        """Only some of the choices, with every text kept in its place."""
        who = None if self.annotators is None else self.annotators[keep]
        return type(self)(self.texts, self.left[keep], self.right[keep], self.signs[keep], who)

    @property
    def judges(self) -> np.ndarray:
        """`annotators`, or one annotator for all where they are unknown."""
        return np.zeros(len(self.signs), dtype=int) if self.annotators is None else self.annotators

    @property
    def left_shares(self) -> np.ndarray:
        """Of each choice's one win. A tie is half a win for each side."""
        return (self.signs + 1) / 2

    @cached_property
    def dispersion(self) -> float:
        """Under 1 with ties, which make the shares vary less than forced choices would."""
        return max(_LEAST_DISPERSION, dispersion(self.left_shares))

    @property
    def n_annotators(self) -> int:
        return int(np.count_nonzero(np.bincount(self.judges)))

    def net(self, values: np.ndarray) -> np.ndarray:
        """Per text, the sum of the pairs' values on the left minus that on the right."""
        n = len(self.texts)
        return np.bincount(self.left, values, n) - np.bincount(self.right, values, n)

    def copeland(self) -> np.ndarray:
        """Each text's wins minus its losses."""
        return self.net(self.signs).astype(int)

    def is_one_sided(self) -> bool:
        return len(self.signs) > 1 and bool(abs(self.signs.sum()) == len(self.signs))

    def log_losses(self, log_odds: np.ndarray) -> np.ndarray:
        """Each choice's surprise, given the log odds of left. A tie has half of each side's."""
        left = self.left_shares
        return left * np.logaddexp(0, -log_odds) + (1 - left) * np.logaddexp(0, log_odds)

    def appearances(self) -> np.ndarray:
        return np.bincount(np.concatenate([self.left, self.right]), minlength=len(self.texts))

    def pair_numbers(self) -> np.ndarray:
        """Each choice's pair of texts, numbered from 0 whatever the sides."""
        lower, higher = np.minimum(self.left, self.right), np.maximum(self.left, self.right)
        return np.unique(lower * len(self.texts) + higher, return_inverse=True)[1]

    @cached_property
    def showings(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct values of left x the number of texts + right, and each choice's place."""
        return np.unique(self.left * len(self.texts) + self.right, return_inverse=True)

    def incidence(self) -> sparse.csr_array:
        """Pairs x texts: +1 for the left text and -1 for the right."""
        n_pairs = len(self.signs)
        values = np.tile(np.array([1, -1], dtype=np.int32), n_pairs)
        columns = np.column_stack([self.left, self.right]).ravel()
        starts = np.arange(0, 2 * n_pairs + 1, 2)
        return sparse.csr_array((values, columns, starts), shape=(n_pairs, len(self.texts)))

    def laplacian(self, weights: np.ndarray) -> sparse.csr_array:
        """Texts x texts: the strengths' precision, if `weights` is that of each pair's gap."""
        n = len(self.texts)
        every = np.arange(n)
        degrees = np.bincount(self.left, weights, n) + np.bincount(self.right, weights, n)
        rows = np.concatenate([self.left, self.right, every])
        columns = np.concatenate([self.right, self.left, every])
        values = np.concatenate([-weights, -weights, degrees])
        return sparse.csr_array((values, (rows, columns)), shape=(n, n))

    def components(self) -> np.ndarray:
        """Each text's connected group, numbered from 1, the largest first."""
        n = len(self.texts)
        graph = sparse.coo_array((np.ones(len(self.signs)), (self.left, self.right)), shape=(n, n))
        _, labels = connected_components(graph, directed=False)
        _, first_text, sizes = np.unique(labels, return_index=True, return_counts=True)
        return np.lexsort((first_text, -sizes)).argsort()[labels] + 1
