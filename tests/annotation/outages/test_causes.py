"""Each error here is the driver's or the system's own."""

import tempfile
from pathlib import Path

import pytest
from django.db import Error, connection, transaction
from django.db.utils import ConnectionHandler

from annotation.errors import InputError
from annotation.models import Topic
from annotation.outages.causes import Outage, in_one_line, outage_of
from annotation.tables.writing import replacing
from tests.outages import (
    closed_port,
    full_disk,
    locked,
    on_postgresql,
    on_sqlite,
    read_only,
    reconnected,
)


def error_of(action, *arguments):
    with pytest.raises((Error, OSError, InputError)) as caught:
        action(*arguments)
    return caught.value


def save():
    with transaction.atomic(), transaction.atomic():
        Topic.objects.create(name="Moon", slug="moon", description="words " * 50_000)


def execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


@on_sqlite
def test_sqlites_outages_are_told_apart(transactional_db, tmp_path):
    with reconnected():
        # Or the row would fit into pages that earlier tests left free.
        execute("VACUUM")
        execute("PRAGMA max_page_count = 1")
        assert outage_of(error_of(save)) is Outage.FULL_DISK
    with reconnected(), locked():
        execute("PRAGMA busy_timeout = 0")
        assert outage_of(error_of(save)) is Outage.BUSY
    with full_disk():
        assert outage_of(error_of(save)) is Outage.FULL_DISK
    (tmp_path / "damaged").write_text("Not a database. " * 100)
    for name in ("damaged", "absent/file"):
        with reconnected(NAME=str(tmp_path / name)):
            assert outage_of(error_of(save)) is Outage.UNREADABLE
    assert not Topic.objects.exists()


def test_a_read_only_database_is_named(transactional_db):
    with read_only():
        assert outage_of(error_of(save)) is Outage.READ_ONLY


@on_postgresql
def test_postgresqls_outages_are_told_apart(transactional_db):
    disk_full = "DO $$ BEGIN RAISE disk_full; END $$"
    assert outage_of(error_of(execute, disk_full)) is Outage.FULL_DISK
    with reconnected():
        stopped = error_of(execute, "SELECT pg_terminate_backend(pg_backend_pid())")
        assert outage_of(stopped) is outage_of(error_of(save)) is Outage.AWAY


def test_a_refused_connection_is_one_line(django_db_blocker):
    with closed_port() as port, django_db_blocker.unblock():
        config = {"ENGINE": "django.db.backends.postgresql", "NAME": "lab", "HOST": "127.0.0.1"}
        other = ConnectionHandler({"default": config | {"PORT": port}})["default"]
        error = error_of(other.ensure_connection)
    assert outage_of(error) is Outage.AWAY
    assert in_one_line(error).startswith("The database does not answer.")
    assert ("\n" in str(error), "\n" in in_one_line(error)) == (True, False)


def test_a_full_disk_is_known_behind_another_error(tmp_path, monkeypatch):
    def write():
        with replacing(tmp_path / "table.csv") as file:
            file.write(b"id")

    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.chdir(tmp_path)
    with full_disk():
        errors = [error_of(write), error_of(tempfile.gettempdir)]
    assert [outage_of(error) for error in errors] == [Outage.FULL_DISK] * 2


def test_a_fault_in_the_code_is_no_outage(transactional_db, tmp_path):
    save()
    errors = [error_of(save), error_of(execute, "SELECT * FROM absent")]
    errors.append(error_of(Path.read_text, tmp_path / "absent"))
    assert [outage_of(error) for error in errors] == [None] * 3


@on_sqlite
def test_text_that_sqlite_cannot_decode_is_no_outage(db):
    def read():
        with connection.cursor() as cursor:
            cursor.execute("SELECT CAST(x'ff' AS TEXT)")
            cursor.fetchall()

    assert outage_of(error_of(read)) is None
