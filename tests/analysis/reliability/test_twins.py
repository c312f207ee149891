"""The screened search, against a comparison of every two annotators."""

from itertools import combinations

import numpy as np
import pytest
from scipy import sparse

from analysis.reliability import twins
from analysis.reliability.twins import find_twins


def crowd(rng, common, own, slips, dropouts):
    """Annotators x questions. The last eight are copies: whole, partial or a little changed."""
    n, questions = 70, common + 12 * own
    answers = np.tile(rng.integers(1, 3, questions), (n, 1))
    answers = np.where(
        rng.random(answers.shape) < slips, rng.integers(1, 4, answers.shape), answers
    )
    answers[:, common:] *= rng.random((n, 12 * own)) < rng.uniform(0, 1 / 6, 12 * own)
    for row in answers[:-8]:
        row[rng.integers(questions) :] *= rng.random() > dropouts
    for changes, copy in enumerate(answers[-8:]):
        copy[:] = answers[rng.integers(n - 8)]
        at = rng.integers(questions, size=changes % 4)
        copy[at] = rng.integers(4, size=len(at)) * (copy[at] > 0)
    return rng.permutation(answers).astype(np.int8)


def every_two(answers):
    rows, nearest, n_compared = [], np.zeros(len(answers)), 0
    for one, other in combinations(range(len(answers)), 2):
        both = (answers[one] > 0) & (answers[other] > 0)
        shared, changed = both.sum(), (answers[one] != answers[other])[both].sum()
        if shared < 10:
            continue
        n_compared += 1
        if changed <= 0.02 * shared:
            rows.append((one, other, shared, changed))
        else:
            nearest[[one, other]] = nearest[[one, other]].clip(min=1 - changed / shared)
    return rows, nearest, n_compared


@pytest.mark.parametrize(("common", "own"), [(0, 40), (9, 3), (10, 60), (25, 0), (60, 5), (160, 0)])
def test_no_twins_that_could_be_named_are_screened_out(common, own, monkeypatch):
    monkeypatch.setattr(twins, "_CELLS_AT_ONCE", 500)
    monkeypatch.setattr(twins, "_PANEL", 10)
    rng, n_named = np.random.default_rng(common), 0
    for slips, dropouts in [(1, 0), (1, 0.3), (0.5, 0), (0.3, 0.3), (0.1, 0.1), (1, 0.9)]:
        answers = crowd(rng, common, own, slips, dropouts)
        rows, nearest, n_compared = every_two(answers)
        found = find_twins(sparse.csr_array(answers))
        n_tests = min(n_compared, len(answers))
        named = {row for row in rows if nearest[list(row[:2])].max() ** row[2] * n_tests < 0.01}
        assert named <= set(map(tuple, found.rows)) <= set(rows)
        assert found.nearest[found.rows[:, :2]] == pytest.approx(nearest[found.rows[:, :2]])
        assert found.n_compared == n_compared
        n_named += len(named)
    assert n_named


def test_a_crowd_on_the_same_pairs_is_not_compared_two_by_two(monkeypatch):
    cells, overlaps = [], twins._overlaps

    def counted(answers, some, others):
        cells.append(len(some) * len(others))
        return overlaps(answers, some, others)

    monkeypatch.setattr(twins, "_overlaps", counted)
    for questions in (12, 100):
        find_twins(sparse.csr_array(np.random.default_rng(0).integers(1, 3, (2000, questions))))
    assert 0 < sum(cells) < 2000 * 100
