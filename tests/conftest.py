import gc
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client, TransactionTestCase
from hypothesis import settings

from annotation.models import Topic
from cnstudy.models import User
from tests.databases import copy_migrated, delete_all_rows
from tests.factories import make_topic
from tests.scheduling import Scheduler
from tests.sites import ReadySite

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# As the command does.
gc.set_threshold(50_000)

BLANK = b'<svg viewBox="0 0 1 1"/>'
# Files with these marks go first, so that no worker is left alone with one at the end.
SLOW = {"browser", "local_model", "slow"}
PILOT_FILE = Path(__file__).resolve().parents[2] / "shared" / "data" / "pilot_judgments.csv"


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or "django_db" in marks_of(item):
            item.add_marker("database")
    yield
    slow_files = {item.path for item in items if marks_of(item) & SLOW}
    items.sort(key=lambda item: item.path not in slow_files)


def marks_of(item):
    return {mark.name for mark in item.iter_markers()}


def pytest_xdist_make_scheduler(config, log):
    return Scheduler(config, log) if config.option.dist == "loadfile" else None


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_keepdb, django_db_modify_db_settings):
    """On SQLite, Django finds a migrated copy in place and keeps it."""
    if connection.vendor != "sqlite":
        return django_db_keepdb
    copy_migrated(connection.settings_dict["TEST"]["NAME"])
    return True


@pytest.fixture(scope="session", autouse=True)
def quick_flush():
    with patch.object(TransactionTestCase, "_fixture_teardown", lambda _: delete_all_rows()):
        yield


@pytest.fixture(scope="session")
def new_site(django_db_blocker):
    return lambda folder, **environment: ReadySite(folder, django_db_blocker, **environment)


@pytest.fixture(scope="session")
def pilot_file():
    """The paper's judgments, which are not ours to ship."""
    path = Path(os.environ.get("CNSTUDY_PILOT_FILE", PILOT_FILE))
    if not path.exists():
        pytest.skip("the paper's pilot judgments are absent; set CNSTUDY_PILOT_FILE")
    return path


@pytest.fixture
def undrawn(monkeypatch, settings):
    """Figures take most of a small report's time. Not for a test of what a page must not show."""
    kept = settings.DATA_DIR / "reports"
    monkeypatch.setattr(
        "analysis.rendering.svg._saved",
        lambda draw, height, formats, stamp="": dict.fromkeys(formats, BLANK),
    )
    yield
    shutil.rmtree(kept, ignore_errors=True)


@pytest.fixture(autouse=True)
def drawn_on_one_database(request):
    """A figure is the same on both, so on PostgreSQL only tests that read one draw it."""
    marks = marks_of(request.node)
    if connection.vendor == "postgresql" and "database" in marks and "figures" not in marks:
        request.getfixturevalue("undrawn")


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
