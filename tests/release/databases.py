"""Databases beside the test database, on whichever engine is in use."""

import shutil
import uuid
from contextlib import contextmanager

from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.test import override_settings


@contextmanager
def new_database(folder, copy_of=None):
    """Gives the name of a database that is empty, or a copy. It is dropped afterwards."""
    folder.mkdir(exist_ok=True)
    if connection.vendor == "sqlite":
        name = str(folder / "lab.sqlite3")
        if copy_of:
            shutil.copy(copy_of, name)
        yield name
        return
    name = f"test_release_{uuid.uuid4().hex}"
    with connection._nodb_cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of or 'template0'}")
    try:
        yield name
    finally:
        with connection._nodb_cursor() as cursor:
            cursor.execute(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def working_in(name, folder):
    """Every thread's connection reads the one dictionary of settings."""
    usual = connection.settings_dict["NAME"]
    _switch(name)
    try:
        with override_settings(DATA_DIR=folder):
            yield
    finally:
        _switch(usual)


def _switch(name):
    connection.close()
    connection.settings_dict["NAME"] = name
    ContentType.objects.clear_cache()
