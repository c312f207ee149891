"""Two annotators who gave nearly the same answers, and how close anyone else comes to each.

Comparing every two takes the square of their number. So those who answered the same pairs are
screened first, by two tests that never clear anyone who would be named as a copy.
"""

from collections.abc import Iterator
from math import comb
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

# Two people could agree on fewer by chance.
FEWEST_REPEATED = 10
# A copy may differ in this share of its answers, as when one was changed after an export.
MOST_CHANGED = 0.02
# The level of the test, over all annotators together.
FALSE_ALARMS = 0.01
# These three change the time, and never the result.
_CELLS_AT_ONCE = 250_000
_PANEL = 50
_DENSE_SHARE = 0.05


class Twins(NamedTuple):
    # A row for each two: their numbers, the lower first, the answers they share, how many differ.
    rows: np.ndarray
    # By annotator, for those in `rows`: the highest agreement with anyone but a twin.
    nearest: np.ndarray
    # How many twos share enough answers to be compared.
    n_compared: int


def find_twins(answers: sparse.csr_array) -> Twins:
    """From annotators x questions: 1 or 2 for the text chosen, and 3 for a tie."""
    everyone, most_shared = np.arange(answers.shape[0]), _most_shared(answers != 0)
    cleared = _cleared(answers, most_shared)
    suspects = everyone[~cleared & (most_shared >= FEWEST_REPEATED)]
    nearest, n_compared = np.zeros(len(everyone)), comb(int(cleared.sum()), 2)
    found = [np.zeros((0, 4), dtype=int)]
    for own, shared, changed in _overlaps(answers, suspects, everyone):
        nearest[own] = _nearest(shared, changed)
        once = (shared >= FEWEST_REPEATED) & (cleared | (own[:, None] < everyone))
        n_compared += int(once.sum())
        at = np.nonzero(once & (changed <= MOST_CHANGED * shared))
        rows = np.column_stack([own[at[0]], at[1], shared[at], changed[at]])
        # Where a crowd shares easy pairs, millions are alike, and nearly as close to others.
        found.append(rows[nearest[rows[:, 0]] ** rows[:, 2] < FALSE_ALARMS])
    rows = np.concatenate(found)
    others = np.unique(rows[:, 1])
    for own, shared, changed in _overlaps(answers, others[cleared[others]], everyone):
        nearest[own] = _nearest(shared, changed)
    rows[:, :2].sort(axis=1)
    return Twins(rows, nearest, n_compared)


def _most_shared(asked: sparse.csr_array) -> np.ndarray:
    """No annotator shares more answers with another."""
    many = _asked_of_many(asked)
    most, rest = asked[:, many].sum(axis=1), asked[:, ~many].astype(np.int32)
    theirs, n_cells = rest.T.tocsr(), (rest.sum(axis=0) ** 2).sum()
    for own in np.array_split(np.arange(len(most)), min(len(most), n_cells // _CELLS_AT_ONCE + 1)):
        shared = (rest[own] @ theirs).tocoo()
        shared.data[own[shared.row] == shared.col] = 0
        largest = np.zeros(len(own), dtype=np.int32)
        np.maximum.at(largest, shared.row, shared.data)
        most[own] += largest
    return most


def _cleared(answers: sparse.csr_array, most_shared: np.ndarray) -> np.ndarray:
    """Whether each annotator is one of a set who all share enough answers, and hold no copy."""
    cleared = np.zeros(answers.shape[0], dtype=bool)
    common = answers[:, (answers != 0).sum(axis=0) > len(cleared) / 2].toarray()
    complete = np.flatnonzero(common.all(axis=1))
    if common.shape[1] < FEWEST_REPEATED or len(complete) < 2:
        return cleared

    # With more blocks than twins have differences, they are the same in a whole block.
    n_blocks = int(MOST_CHANGED * np.sort(most_shared[complete])[-2]) + 1
    cleared[complete] = True
    for block in np.array_split(common[complete], n_blocks, axis=1):
        cleared[complete] &= ~pd.Index([row.tobytes() for row in block]).duplicated(keep=False)

    # If one of a few others is already close enough to explain a full match, so is the nearest.
    n_tests = min(comb(len(complete), 2), len(cleared))
    suspects = complete[~cleared[complete]]
    for own, shared, changed in _overlaps(answers, suspects, complete[:_PANEL]):
        cleared[own] = _nearest(shared, changed) ** most_shared[own] * n_tests >= FALSE_ALARMS
    return cleared


def _nearest(shared: np.ndarray, changed: np.ndarray) -> np.ndarray:
    apart = (shared >= FEWEST_REPEATED) & (changed > MOST_CHANGED * shared)
    return 1 - np.divide(changed, shared, out=np.ones(shared.shape), where=apart).min(axis=1)


def _overlaps(
    answers: sparse.csr_array, some: np.ndarray, others: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    """Batches of `some`, and as batch x others the answers shared and how many differ."""
    if not len(some):
        return
    size = max(1, _CELLS_AT_ONCE // len(others))
    batches = np.split(some, range(size, len(some), size))
    given = sparse.hstack([answers == kind for kind in (1, 2, 3)], format="csr")
    counts = (_in_common(marks, batches, others) for marks in (answers != 0, given))
    for own, shared, same in zip(batches, *counts, strict=True):
        yield own, shared, shared - same


def _in_common(
    marks: sparse.csr_array, batches: list[np.ndarray], others: np.ndarray
) -> Iterator[np.ndarray]:
    """What many answered is multiplied as a dense matrix, which is far quicker."""
    many = _asked_of_many(marks)
    dense, rest = marks[:, many].astype(np.float32).toarray(), marks[:, ~many].astype(np.int32)
    their_dense, their_rest = dense[others].T, rest[others].T.tocsr()
    for own in batches:
        yield (dense[own] @ their_dense).astype(np.int32) + (rest[own] @ their_rest).toarray()


def _asked_of_many(marks: sparse.csr_array) -> np.ndarray:
    return marks.sum(axis=0) > max(1, _DENSE_SHARE * marks.shape[0])
