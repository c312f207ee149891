import os
from pathlib import Path

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from hypothesis import settings

from annotation.models import Topic
from cnstudy.models import User
from tests.factories import make_topic

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

PILOT_FILE = Path(__file__).resolve().parents[2] / "shared" / "data" / "pilot_judgments.csv"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker(
            "django_db"
        ):
            item.add_marker("database")


@pytest.fixture(scope="session")
def pilot_file():
    """The paper's judgments, which are not ours to ship."""
    path = Path(os.environ.get("CNSTUDY_PILOT_FILE", PILOT_FILE))
    if not path.exists():
        pytest.skip("the paper's pilot judgments are absent; set CNSTUDY_PILOT_FILE")
    return path


@pytest.fixture
def topic(db):
    return make_topic()


@pytest.fixture
def staff_with(db):
    """staff_with("view_study", ...): a client logged in with just those, in every topic so far."""

    def log_in(*codenames):
        user = User.objects.create(username=f"staff-{User.objects.count()}", is_staff=True)
        permissions = Permission.objects.filter(codename__in=codenames)
        assert len(permissions) == len(codenames)
        user.user_permissions.set(permissions)
        for topic in Topic.objects.all():
            topic.memberships.create(user=user, role="account")
        client = Client()
        client.force_login(user)
        return client

    return log_in
