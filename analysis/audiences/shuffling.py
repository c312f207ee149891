"""Whether groups of people differ, by shuffling whole people between the groups.

Each gap between groups is measured against those groups' own spread. A plain shuffle would find
too many differences where a small group is the noisier (Chung and Romano, 2013).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from analysis.inference.resampling import batch_sizes

# Shuffling stops once this many have reached the observed gap (Besag and Clifford, 1991).
ENOUGH_REACHED = 30
_BATCH = 100
# A group's spread on one item is drawn towards its spread on all, as by so many more people.
# That in turn is drawn a little towards everyone's, so that it is never 0.
_FROM_OTHER_ITEMS, _FROM_EVERYONE = 4, 0.25
_CENTRING_STEPS = 8
_NOTHING = 1e-9


@dataclass(frozen=True, eq=False)
class Leanings:
    """How far each person's answers lie above everyone's, on each item, such as a condition."""

    # An entry for each person and item that they met: the sum of their residuals, and how many.
    person: np.ndarray
    item: np.ndarray
    total: np.ndarray
    weight: np.ndarray
    # Whether a group that lies higher on every item alike counts as no difference.
    relative: bool = False

    @classmethod
    def of(
        cls, person: np.ndarray, item: np.ndarray, residual: np.ndarray, relative: bool = False
    ) -> Self:
        """From an entry for each answer. People and items are whole numbers from 0."""
        width = int(item.max(initial=0)) + 1
        cells, cell = np.unique(person.astype(np.int64) * width + item, return_inverse=True)
        totals, weights = np.bincount(cell, residual), np.bincount(cell).astype(float)
        return cls(cells // width, cells % width, totals, weights, relative)


def difference_p(
    leanings: Leanings, groups: np.ndarray, shuffles: int, rng: np.random.Generator
) -> float:
    """`groups` has a number for each person, and -1 leaves one out. NaN if nothing can be told."""
    kept = groups[leanings.person] >= 0
    people, person = np.unique(leanings.person[kept], return_inverse=True)
    present, labels = np.unique(groups[people], return_inverse=True)
    if len(present) < 2:
        return np.nan
    gaps = _Gaps(leanings, kept, person, len(present))
    if not gaps.can_compare(labels):
        return np.nan
    bar = gaps.of(labels[None])[0] * (1 - _NOTHING) - _NOTHING
    reached = np.zeros(0, dtype=bool)
    cells_each = len(present) * max(len(people), gaps.terms.shape[0])
    for start in range(0, shuffles, _BATCH):
        for size in batch_sizes(min(_BATCH, shuffles - start), cells_each):
            shuffled = rng.permuted(np.tile(labels, (size, 1)), axis=1)
            reached = np.append(reached, gaps.of(shuffled) >= bar)
        if reached.sum() >= ENOUGH_REACHED:
            return float(ENOUGH_REACHED / (np.flatnonzero(reached)[ENOUGH_REACHED - 1] + 1))
    return float((1 + reached.sum()) / (1 + shuffles))


class _Gaps:
    """The sum over items and groups of (the group's mean - the common mean)² / its variance."""

    def __init__(
        self, leanings: Leanings, kept: np.ndarray, person: np.ndarray, n_groups: int
    ) -> None:
        self.n_groups, self.relative = n_groups, leanings.relative
        item = np.unique(leanings.item[kept], return_inverse=True)[1]
        total, weight = leanings.total[kept], leanings.weight[kept]
        weights, n_people = np.bincount(item, weight), np.bincount(item)
        total = total - weight * (np.bincount(item, total) / weights)[item]
        squares = np.bincount(item, total**2)
        self.varies = (squares > _NOTHING)[:, None, None]
        # Those of an average person.
        self.squares = (squares / n_people).clip(_NOTHING)[:, None, None]
        self.weight = (weights / n_people)[:, None, None]
        terms = (total, weight, total**2, total * weight, weight**2)
        self.terms = sparse.vstack([sparse.csr_array((term, (item, person))) for term in terms])

    def can_compare(self, labels: np.ndarray) -> bool:
        shared = (self._means(labels[None])[1] > 0).sum(axis=2) > 1
        return bool(shared.sum() > self.relative)

    def of(self, labels: np.ndarray) -> np.ndarray:
        """For each row of labels."""
        means, precisions = self._means(labels)
        for axis in (0, 2) * _CENTRING_STEPS if self.relative else (2,):
            weights = precisions.sum(axis, keepdims=True).clip(_NOTHING)
            means = means - (precisions * means).sum(axis, keepdims=True) / weights
        return np.asarray((precisions * means**2).sum(axis=(0, 2)))

    def _means(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With their precisions, as items x rows of labels x groups."""
        members = np.eye(self.n_groups)[labels.T].reshape(labels.shape[1], -1)
        sums = (self.terms @ members).reshape(5, -1, len(labels), self.n_groups)
        total, weight, squares, products, weight_squares = sums
        divisor = weight.clip(1)
        means = total / divisor
        # Both are in units of an average person.
        spread = (squares - 2 * means * products + means**2 * weight_squares) / self.squares
        free = self.varies * (weight - weight_squares / divisor) / self.weight
        overall = (spread.sum(axis=0) + _FROM_EVERYONE) / (free.sum(axis=0) + _FROM_EVERYONE)
        ratio = (spread + _FROM_OTHER_ITEMS * overall) / (free + _FROM_OTHER_ITEMS)
        return means, self.varies * weight * self.weight / (ratio * self.squares)
