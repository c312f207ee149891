import numpy as np
import pytest
from scipy import sparse

from analysis.ranking import bradley_terry
from analysis.ranking.bradley_terry import fit_strengths, solve_sparse, standard_errors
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


@pytest.mark.parametrize(("pairs", "weight"), [(60, 0.2), (1000, 0.2), (1000, 20), (60, 1e5)])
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


TEXTS = np.arange(1, 150)
GRAPHS = {
    "random": np.random.default_rng(0).integers(150, size=(2, 900)),
    "chain": np.tile([TEXTS - 1, TEXTS], 30),
    "star": np.tile([0 * TEXTS, TEXTS], 3),
    "one pair judged far more": np.hstack([[TEXTS - 1, TEXTS], np.tile([[7], [8]], 50_000)]),
}


@pytest.mark.parametrize("sd", [0.3, 100])
@pytest.mark.parametrize("graph", GRAPHS)
def test_standard_errors_of_many_texts_equal_those_of_the_inverse(graph, sd, monkeypatch):
    monkeypatch.setattr(bradley_terry, "_SPARSE_RATIO", 0)
    monkeypatch.delattr(bradley_terry, "_curvature")
    rng = np.random.default_rng(1)
    left, right = GRAPHS[graph][:, np.not_equal(*GRAPHS[graph])]
    truth = rng.normal(0, sd, 150)
    signs = np.sign(truth[left] - truth[right] + rng.logistic(size=len(left)))
    choices = Comparisons(np.arange(150), left, right, signs * (rng.random(len(left)) > 0.1))
    strengths, gaps = fit_strengths(choices), choices.incidence()
    weights = 1 / (2 + 2 * np.cosh(gaps @ strengths))
    covariance = np.linalg.inv((gaps.T @ gaps.multiply(weights[:, None])).toarray() + np.eye(150))
    centring = np.eye(150) - 1 / 150
    exact = np.sqrt(np.diag(centring @ covariance @ centring))
    assert standard_errors(choices, strengths) == pytest.approx(exact, rel=1e-5)
