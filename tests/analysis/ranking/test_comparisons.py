import numpy as np
import pytest
from scipy import sparse

from analysis.ranking.bradley_terry import solve_sparse
from analysis.ranking.comparisons import Comparisons


def random_choices(texts, pairs, rng):
    left = rng.integers(texts, size=pairs)
    right = (left + rng.integers(1, texts, size=pairs)) % texts
    signs, annotators = rng.integers(-1, 2, size=pairs), rng.integers(7, size=pairs)
    return Comparisons(np.arange(texts), left, right, signs, annotators)


def test_splitting_gives_each_group_its_own_choices_in_order():
    choices = random_choices(30, 100, np.random.default_rng(0))
    parts = choices.split(choices.annotators)
    assert len(parts) == 7
    for number, part in enumerate(parts):
        np.testing.assert_equal(vars(part), vars(choices.where(choices.annotators == number)))


@pytest.mark.parametrize(("pairs", "weight"), [(60, 0.2), (1000, 0.2), (1000, 20)])
def test_the_sparse_solve_equals_a_dense_one_for_columns_of_any_size(pairs, weight):
    rng = np.random.default_rng(0)
    laplacian = random_choices(100, pairs, rng).laplacian(rng.uniform(0, weight, pairs))
    precision = (laplacian + sparse.eye_array(100)).tocsr()
    columns = rng.normal(size=(100, 200)) * 10.0 ** rng.integers(-40, 40, size=200)
    columns[:, ::9] = 0
    exact = np.linalg.solve(precision.toarray(), columns)
    errors = np.linalg.norm(solve_sparse(precision, columns) - exact, axis=0)
    assert (errors <= 1e-4 * np.linalg.norm(exact, axis=0)).all()
    assert solve_sparse(precision, columns[:, 1]).shape == (100,)
