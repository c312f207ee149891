import pytest

from tests.scale_studies import topic_with_conditions


@pytest.fixture
def topic(db):
    """Three claims, each with its own correction, and two replies in each of two conditions."""
    topic = topic_with_conditions(claims=3)
    for claim in topic.claims.all():
        topic.claims.filter(pk=claim.pk).update(correction=f"Rock {claim.key}.")
    return topic
