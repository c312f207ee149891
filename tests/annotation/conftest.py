import pytest


@pytest.fixture(autouse=True)
def one_random_drop(monkeypatch):
    """Each drop refits once for every annotator, and no test here reads their chance level."""
    monkeypatch.setattr("analysis.ranking.influence.RANDOM_DROPS", 1)
