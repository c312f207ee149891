import pytest

from annotation.batches import writing


@pytest.fixture
def small_batches(monkeypatch):
    """Any write is a large one, and goes a few rows at a time."""
    for name, value in {"MANY_ROWS": 1, "FIRST_BATCH": 4, "LARGEST_BATCH": 8}.items():
        monkeypatch.setattr(writing, name, value)
