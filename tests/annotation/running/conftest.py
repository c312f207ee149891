import pytest

from tests.scale_studies import topic_with_conditions


@pytest.fixture
def moon(db):
    return topic_with_conditions()
