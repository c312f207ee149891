"""Fixtures that spare tests the libraries' slow work, where they never read its result."""

import functools
import shutil
import ssl
from unittest.mock import patch
from xml.sax.saxutils import escape

import pytest
import yaml
from django.db import connection
from django.test import TransactionTestCase, client

from tests.databases import copy_migrated, delete_all_rows

SVG = '<svg viewBox="0 0 1 1">{}</svg>'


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


@pytest.fixture(scope="session", autouse=True)
def read_once():
    """Every SDK client reads all root certificates, and many tests parse the same topic file."""
    with (
        patch.object(ssl, "create_default_context", functools.cache(ssl.create_default_context)),
        patch.object(yaml, "compose", functools.cache(yaml.compose)),
    ):
        yield


@pytest.fixture(scope="session", autouse=True)
def page_context_alone():
    """A response has its page's context. Django would copy that of each template within it."""
    keep = client.store_rendered_templates
    with patch.object(
        client, "store_rendered_templates", lambda store, **sent: store or keep(store, **sent)
    ):
        yield


@pytest.fixture
def forget_figures(settings):
    kept = settings.DATA_DIR / "reports"
    yield
    shutil.rmtree(kept, ignore_errors=True)


@pytest.fixture
def undrawn(monkeypatch, forget_figures):
    """Figures are left blank. Not for a test of what a page must not show."""
    blank = SVG.format("").encode()
    monkeypatch.setattr(
        "analysis.rendering.svg._saved",
        lambda draw, height, formats, stamp="": dict.fromkeys(formats, blank),
    )


@pytest.fixture(autouse=True)
def words_for_figures(request, monkeypatch):
    """A page's figure is built, and then saved as its words: laying it out takes far longer."""
    node = request.node
    if node.get_closest_marker("database") and not node.get_closest_marker("figures"):
        request.getfixturevalue("forget_figures")
        monkeypatch.setattr("matplotlib.figure.Figure.savefig", _save_words)


def _save_words(figure, file, **options):
    from matplotlib.text import Text

    words = " ".join(text.get_text() for text in figure.findobj(Text))
    file.write(SVG.format(escape(words)).encode())
