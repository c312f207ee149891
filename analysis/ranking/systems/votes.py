"""One KPI's judgments as votes between conditions."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analysis.judgments import CONDITION_COLUMNS, TIE, codes_of, left_shares


def named(judgments: pd.DataFrame) -> np.ndarray:
    """The prepared rows in which both texts have a condition."""
    return (judgments[list(CONDITION_COLUMNS)] != "").all(axis=1).to_numpy()


def between_conditions(judgments: pd.DataFrame) -> np.ndarray:
    """The prepared rows that set one condition against another."""
    left, right = (codes_of(judgments, column) for column in CONDITION_COLUMNS)
    return named(judgments) & (left != right)


@dataclass(frozen=True, eq=False)
class Votes:
    # The names of those that appear, in natural order; `left` and `right` index it.
    conditions: np.ndarray
    left: np.ndarray
    right: np.ndarray
    # The left's share of the win: 1, 0.5 or 0.
    shares: np.ndarray
    claims: np.ndarray
    annotators: np.ndarray
    # Votes x (left, right), in characters; 0 where the wording is unknown.
    lengths: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame) -> Self:
        """From prepared judgments of one KPI, all between conditions."""
        left, right = (codes_of(rows, column) for column in CONDITION_COLUMNS)
        return cls(
            conditions=rows["left_condition"].cat.categories.to_numpy(dtype=object),
            left=left,
            right=right,
            shares=left_shares(rows),
            claims=codes_of(rows, "claim"),
            annotators=codes_of(rows, "annotator"),
            lengths=rows[["left_length", "right_length"]].to_numpy(),
        ).where(np.ones(len(rows), dtype=bool))

    def where(self, keep: np.ndarray) -> Self:
        """Only some votes. Conditions, claims and annotators are numbered afresh from 0."""
        present, ends = renumbered(np.concatenate([self.left[keep], self.right[keep]]))
        left, right = np.split(ends, 2)
        return replace(
            self,
            conditions=self.conditions[present],
            left=left,
            right=right,
            shares=self.shares[keep],
            claims=renumbered(self.claims[keep])[1],
            annotators=renumbered(self.annotators[keep])[1],
            lengths=self.lengths[keep],
        )

    @property
    def size(self) -> int:
        return len(self.conditions)

    @property
    def n_claims(self) -> int:
        return int(self.claims.max()) + 1

    @property
    def n_annotators(self) -> int:
        return int(self.annotators.max()) + 1

    def parts(self) -> list[Self]:
        """The votes of each component, the one with most conditions first."""
        labels = self.linked()
        _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
        return [self.where(labels[self.left] == label) for label in np.lexsort((first, -sizes))]

    def linked(self, keep: np.ndarray | slice = slice(None)) -> np.ndarray:
        """A label for each condition, shared by those that these votes link."""
        met = self.tally(np.ones(len(self.shares)), keep)
        return connected_components(sparse.csr_array(met), directed=False)[1]

    def tally(self, values: np.ndarray, keep: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Left conditions x right conditions: the sum of the votes' values."""
        cells = self.left[keep] * self.size + self.right[keep]
        return np.bincount(cells, values[keep], self.size**2).reshape(self.size, self.size)

    def wins_and_ties(self) -> tuple[np.ndarray, np.ndarray]:
        """Conditions x conditions: how often the row beat the column, and tied with it."""
        wins = self.tally(self.shares == 1) + self.tally(self.shares == 0).T
        ties = self.tally(self.shares == TIE)
        return wins.astype(int), (ties + ties.T).astype(int)

    def is_one_sided(self) -> bool:
        """Some of these linked conditions took nothing from the others, not even a tie."""
        scored = sparse.csr_array(sum(self.wins_and_ties()))
        return bool(connected_components(scored, connection="strong")[0] > 1)

    def claims_of_each(self) -> np.ndarray:
        """On how many claims each condition was compared."""
        ends = np.concatenate([self.left, self.right])
        met = pd.unique(np.tile(self.claims, 2) * self.size + ends)
        return np.bincount(met % self.size, minlength=self.size)


def renumbered(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse, but by hashing, which is quicker on a million votes."""
    places, distinct = pd.factorize(codes, sort=True)
    return distinct, places
