"""Migrating takes seconds, so tests copy a migrated database, and empty it by plain deletes."""

import fcntl
import hashlib
import shutil
import tempfile
from pathlib import Path

import django
from django.apps import apps
from django.db import connection, transaction

from tests.running import Site

TEMPLATES = Path(__file__).resolve().parents[1] / ".pytest_cache" / "databases"
# `migrate` fills these, and filling them again is most of what a flush costs.
FILLED_BY_MIGRATE = {"django_content_type", "auth_permission"}


def copy_migrated(target):
    """Put an empty SQLite database there, as `cnstudy migrate` leaves it."""
    template = TEMPLATES / f"{_migrations_digest()}.sqlite3"
    TEMPLATES.mkdir(parents=True, exist_ok=True)
    with (TEMPLATES / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not template.exists():
            with tempfile.TemporaryDirectory(dir=TEMPLATES) as folder:
                site = Site(Path(folder))
                site.run("migrate")
                site.sqlite_file.rename(template)
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(template, target)


def _migrations_digest():
    digest = hashlib.sha256(django.__version__.encode())
    for app in apps.get_app_configs():
        for file in sorted(Path(app.path).glob("migrations/*.py")):
            digest.update(f"{app.label}.{file.name}".encode() + file.read_bytes())
    return digest.hexdigest()[:16]


def delete_all_rows():
    tables = set(connection.introspection.django_table_names(only_existing=True))
    # Foreign keys are checked at the commit, so any order will do.
    with transaction.atomic(), connection.cursor() as cursor:
        for table in sorted(tables - FILLED_BY_MIGRATE):
            cursor.execute(f"DELETE FROM {connection.ops.quote_name(table)}")
