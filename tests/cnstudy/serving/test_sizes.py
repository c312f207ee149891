import subprocess
import sys

import pytest
from django.core.management import CommandError
from django.db import connection

from cnstudy.management.commands import serve
from cnstudy.serving.web import sizes
from tests.factories import command

OPEN_FILES = """
import resource, sys
from cnstudy.serving.web.sizes import make_room_for_connections
resource.setrlimit(resource.RLIMIT_NOFILE, (256, int(sys.argv[1])))
most = make_room_for_connections()
files = [open(sys.executable, "rb") for _ in range(3 * most + 50)]
print(most)
"""


@pytest.mark.parametrize(("cores", "processes"), [(1, 2), (3, 3), (64, 4)])
def test_the_cores_decide_unless_a_setting_does(monkeypatch, cores, processes):
    monkeypatch.setattr(sizes, "usable_cores", lambda: cores)
    monkeypatch.setenv("CNSTUDY_WEB_PROCESSES", "")
    assert sizes.processes() == processes
    monkeypatch.setenv("CNSTUDY_WEB_PROCESSES", "32")
    assert sizes.processes() == 32


@pytest.mark.parametrize(
    ("name", "typed", "most"),
    [("PROCESSES", "33", 32), ("PROCESSES", "0", 32), ("THREADS", "65", 64), ("THREADS", "a", 64)],
)
def test_a_setting_past_its_limit_is_a_plain_error(db, monkeypatch, name, typed, most):
    monkeypatch.setenv(f"CNSTUDY_WEB_{name}", typed)
    with pytest.raises(CommandError, match=f"CNSTUDY_WEB_{name} is '{typed}'.* from 1 to {most},"):
        command("serve", "--port", 0)


@pytest.mark.parametrize(("hard", "most"), [(4096, 1000), (256, 27)])
def test_connections_fit_in_the_limit_of_open_files(hard, most):
    assert int(subprocess.check_output([sys.executable, "-c", OPEN_FILES, str(hard)])) == most


@pytest.mark.postgresql
def test_only_postgresql_has_too_few_connections_for_the_most_threads(db, monkeypatch):
    notes = []
    monkeypatch.setattr(serve.Command, "note", lambda _, text: notes.append(text))
    serve.Command().check_connections(4 * 8)
    assert notes == []
    serve.Command().check_connections(32 * 64)
    assert ["max_connections" in note for note in notes] == [True] * (
        connection.vendor == "postgresql"
    )
