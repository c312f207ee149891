import math

import pytest


@pytest.fixture
def no_prediction(monkeypatch):
    """The effects section leaves out held-out prediction, which takes ten more fits."""
    monkeypatch.setattr("analysis.ranking.effects.prediction.MIN_PAIRS", math.inf)
