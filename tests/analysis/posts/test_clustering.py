import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from analysis.posts.clustering import cluster, keywords


@pytest.fixture(autouse=True)
def small_map(monkeypatch):
    monkeypatch.setattr("analysis.posts.clustering.MOST_MAPPED", 30)


def planted(sizes, strays=0):
    """Unit vectors around a shared subject, each topic in a direction of its own."""
    rng = np.random.default_rng(0)
    truth = np.repeat([*range(1, len(sizes) + 1), 0], [*sizes, strays])
    centres = np.eye(64)[truth] * (truth > 0)[:, None] + 2 * np.eye(64)[-1]
    vectors = centres + rng.normal(0, np.where(truth, 0.04, 0.25)[:, None], centres.shape)
    order = rng.permutation(len(truth))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True))[order], truth[order]


@pytest.mark.parametrize("most_fitted", [10_000, 200], ids=["all posts", "a sample"])
def test_planted_topics_are_numbered_by_size_and_strays_left_out(most_fitted):
    vectors, truth = planted([300, 200, 100], strays=60)
    found = cluster(vectors, 30, most_fitted=most_fitted)
    assert (found.labels == truth).mean() > 0.97
    assert [set(truth[posts]) for posts in found.typical] == [{1}, {2}, {3}]
    assert found.places.shape == (len(found.mapped), 2)
    assert {1, 2, 3} <= set(found.labels[found.mapped])


def test_wordings_of_one_claim_are_joined_unless_that_is_turned_off():
    vectors, truth = planted([80, 60, 50])
    vectors[np.flatnonzero(truth == 1)[:40], 10] += 0.3
    assert cluster(vectors, 10, join_from=1).labels.max() == 4
    assert adjusted_rand_score(cluster(vectors, 10).labels, truth) == 1


def test_posts_that_are_all_alike_or_too_few_give_no_clusters_or_a_reason():
    assert not cluster(np.ones((20, 8))).labels.any()
    with pytest.raises(ValueError, match="need 10 different ones, and there are 9"):
        cluster(np.eye(9))


def test_keywords_set_a_cluster_apart():
    texts = ["myth bats blind", "myth bats fly", "myth gum sticks", "myth gum stays"]
    assert keywords(texts, np.array([1, 1, 2, 2])) == [["bats"], ["gum"]]
    assert keywords(["a", "b"], np.array([1, 1])) == [[]]
