import functools
from contextlib import ExitStack
from pathlib import Path

import pytest
from django.db import connection

from tests.databases import copy_migrated
from tests.release.databases import new_database, working_in
from tests.release.using import command


def upgrade_database(release, name):
    if connection.vendor == "sqlite":
        Path(name).write_bytes(release.unpacked("sqlite.db"))
    else:
        connection.cursor().execute(release.unpacked("postgresql.sql").decode())
        # A dump leaves its connection with no search path.
        connection.close()
    command("migrate")


def restore_backup(release, name):
    """On SQLite into empty tables of today's format, and on PostgreSQL into none at all."""
    if connection.vendor == "sqlite":
        copy_migrated(name)
    command("restore", release.folder / "backup.zip")


@pytest.fixture(scope="session")
def opened(django_db_blocker, tmp_path_factory):
    """Opens a release's lab once in each way, and gives the name of its database."""
    ways = {"database": upgrade_database, "backup": restore_backup}
    with ExitStack() as databases:

        @functools.cache
        def open_once(release, way):
            folder = tmp_path_factory.mktemp(f"{release}-{way}")
            name = databases.enter_context(new_database(folder))
            with working_in(name, folder):
                ways[way](release, name)
            return name

        yield open_once
        with django_db_blocker.unblock():
            databases.close()


@pytest.fixture
def way():
    """A test that needs both ways takes this as a parameter."""
    return "database"


@pytest.fixture
def lab(release, way, opened, django_db_blocker, tmp_path):
    """The test works in a copy of the release's lab. Gives its login, token and links."""
    with (
        django_db_blocker.unblock(),
        new_database(tmp_path, copy_of=opened(release, way)) as name,
        working_in(name, tmp_path),
    ):
        yield release.people
