"""Real outages that need no root. With the database, a test needs `transactional_db`."""

import resource
import socket
import sqlite3
from contextlib import closing, contextmanager
from html.parser import HTMLParser
from unittest.mock import patch

import pytest
from django.db import connection

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="It is about SQLite's file")
on_postgresql = pytest.mark.skipif(connection.vendor == "sqlite", reason="It needs PostgreSQL")


class Form(HTMLParser):
    """What a browser would send from a page, untouched."""

    def __init__(self, page):
        super().__init__()
        self.data, self.area = {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        field = dict(attrs)
        if tag == "input" and (field["type"] == "hidden" or "checked" in field):
            self.data[field["name"]] = field.get("value", "on")
        self.area = field["name"] if tag == "textarea" else None

    def handle_data(self, data):
        if self.area:
            self.data[self.area], self.area = data, None


@contextmanager
def full_disk(room=0):
    """No file of this process, or of one that it starts, can be written beyond `room` bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def reconnected(**settings):
    connection.close()
    with patch.dict(connection.settings_dict, settings):
        try:
            yield
        finally:
            connection.close()


def read_only():
    options = connection.settings_dict["OPTIONS"]
    if connection.vendor == "sqlite":
        return reconnected(OPTIONS=options | {"init_command": "PRAGMA query_only = ON"})
    return reconnected(OPTIONS=options | {"options": "-c default_transaction_read_only=on"})


def no_writes():
    """A full disk, where the database is a file of this process."""
    return full_disk() if connection.vendor == "sqlite" else read_only()


@contextmanager
def away():
    if connection.vendor == "sqlite":
        with reconnected(NAME=f"{connection.settings_dict['NAME']}.gone/cnstudy.sqlite3"):
            yield
        return
    with closed_port() as port, reconnected(HOST="127.0.0.1", PORT=port):
        yield


@contextmanager
def closed_port():
    """Held, so that nothing else can listen there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@contextmanager
def locked():
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
