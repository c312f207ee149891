import gc
import os
from pathlib import Path

import pytest
from django.contrib.auth.models import Permission
from django.test import Client
from hypothesis import settings

from annotation.models import Topic
from cnstudy.models import User
from tests.factories import make_topic
from tests.scheduling import DIFFERENT_ON_POSTGRESQL, Scheduler
from tests.sites import ReadySite

pytest_plugins = ["tests.shortcuts"]

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# As the command does.
gc.set_threshold(50_000)

# Files with these marks go first, so that no worker is left alone with one at the end.
SLOW = {"browser", "local_model", "slow"}
OUTSIDE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or "django_db" in marks_of(item):
            item.add_marker("database")
        if "database" in marks_of(item) and item.nodeid.startswith(DIFFERENT_ON_POSTGRESQL):
            item.add_marker("postgresql")
    yield
    slow_files = {item.path for item in items if marks_of(item) & SLOW}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    # Modules live to the end, so the collector need not search them again.
    gc.freeze()


def pytest_sessionfinish():
    gc.freeze()


def marks_of(item):
    return {mark.name for mark in item.iter_markers()}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    return Scheduler(config, log) if config.option.dist == "loadfile" else None


@pytest.fixture(scope="session")
def new_site(django_db_blocker):
    return lambda folder, **environment: ReadySite(folder, django_db_blocker, **environment)


def outside_file(variable, name):
    """Public data, which are not ours to ship."""
    path = Path(os.environ.get(variable, OUTSIDE_DATA / name))
    if not path.exists():
        pytest.skip(f"{name} is absent; set {variable}")
    return path


@pytest.fixture(scope="session")
def pilot_file():
    return outside_file("CNSTUDY_PILOT_FILE", "pilot_judgments.csv")


@pytest.fixture(scope="session")
def llmfao_file():
    return outside_file("CNSTUDY_LLMFAO_FILE", "llmfao_crowd.csv")


@pytest.fixture(scope="session")
def persuasion_file():
    return outside_file("CNSTUDY_PERSUASION_FILE", "persuasion_responses.csv")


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
