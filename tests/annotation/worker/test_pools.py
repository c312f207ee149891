"""Tasks in real child processes."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote

import pytest
from django.db import connection

from annotation.models import Task
from annotation.worker import pools, tasks
from annotation.worker.pools import Pool
from annotation.worker.sweep import stopping
from tests.annotation.worker import work
from tests.running import wait_for

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.slow]
WORK = {
    "quick": work.sign,
    "fatal": work.run_out_of_memory,
    "untidy": work.leave_a_file,
    "steps": work.go_in_steps,
    "stuck": work.never_look_up,
}
KILLABLE_WORKER = """
import django
django.setup()
from annotation.worker.pools import Pool
from tests.annotation.worker.work import never_look_up
Pool({"stuck": never_look_up}).look_for_work()
"""


class Bench:
    def __init__(self, folder):
        self.folder, self.pools = folder, []

    def pool(self, **options):
        self.pools.append(Pool(WORK, **options))
        return self.pools[-1]

    def ask(self, kind, subject=1):
        tasks.request(kind, subject, log=str(self.folder / kind))
        for pool in self.pools:
            pool.look_for_work()

    def signed(self, kind):
        """Each attempt's process, niceness and BLAS threads."""
        log = self.folder / kind
        lines = log.read_text().splitlines() if log.exists() else []
        return [tuple(map(int, line.split())) for line in lines]

    def rest(self):
        for thread in threading.enumerate():
            if thread.name == "cnstudy-tasks":
                thread.join()


@pytest.fixture
def bench(monkeypatch, tmp_path):
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    if connection.vendor == "postgresql":
        login = f"{database['USER']}:{quote(database['PASSWORD'])}"
        host = f"{quote(database['HOST'], safe='')}:{database['PORT'] or 5432}"
        url = f"postgres://{login}@{host}/{database['NAME']}"
    monkeypatch.setenv("DATABASE_URL", url)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "cnstudy.settings")
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")
    monkeypatch.setattr("cnstudy.celery.app.send_task", lambda *_, **__: None)
    monkeypatch.setattr(pools, "WATCH_SECONDS", 0.02)
    yield (bench := Bench(tmp_path))
    stopping.set()
    bench.rest()
    stopping.clear()
    for pool in bench.pools:
        pool.end_idle_children()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def test_one_niced_child_does_task_after_task_until_a_long_one(bench, monkeypatch):
    pool = bench.pool(niceness=3)
    for _ in range(5):
        pool.look_for_work()
    bench.ask("quick", 1)
    bench.rest()
    monkeypatch.setattr(pools, "LONG_SECONDS", 0)
    bench.ask("quick", 2)
    bench.rest()
    (pid, *priority), second = bench.signed("quick")
    assert priority == [min(os.nice(0) + 3, 19), 1]
    assert pid == second[0] != os.getpid()
    assert not is_running(pid)
    assert not Task.objects.exists()


def test_a_killed_child_costs_an_attempt_and_harms_no_other_task(bench, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_ATTEMPTS", 2)
    bench.pool(size=2)
    bench.ask("steps")
    wait_for(lambda: bench.signed("steps"))
    bench.ask("fatal")
    wait_for(lambda: tasks.find("fatal", 1).error)
    assert "enough memory" in tasks.find("fatal", 1).error
    assert len(bench.signed("fatal")) == 2
    [(other, _, _)] = bench.signed("steps")
    assert is_running(other)

    stopping.set()
    bench.rest()
    handed_back = tasks.find("steps", 1)
    assert (handed_back.attempts, handed_back.lease_expires_at, handed_back.error) == (0, None, "")
    assert not is_running(other)


def test_a_killed_child_leaves_no_temporary_file(bench, monkeypatch):
    """That of a spreadsheet holds judgments, which a withdrawal could not reach."""
    monkeypatch.setattr(tasks, "MAX_ATTEMPTS", 1)
    bench.pool()
    bench.ask("untidy")
    bench.rest()
    assert not Path((bench.folder / "untidy").read_text()).exists()


def test_a_task_gives_way_and_a_cancelled_one_that_never_looks_up_is_killed(bench, monkeypatch):
    bench.pool(gives_way=("steps",))
    bench.ask("steps")
    wait_for(lambda: bench.signed("steps"))
    bench.ask("stuck")
    [(pid, _, _)] = wait_for(lambda: bench.signed("stuck"))
    assert tasks.find("steps", 1).attempts == 0

    monkeypatch.setattr(pools, "GRACE_SECONDS", 0.05)
    tasks.cancel("stuck", 1)
    wait_for(lambda: len(bench.signed("steps")) == 2)
    assert not is_running(pid)


def test_a_child_ends_when_its_worker_is_killed(bench):
    bench.ask("stuck")
    with subprocess.Popen([sys.executable, "-c", KILLABLE_WORKER + "input()"], stdin=-1) as worker:
        [(pid, _, _)] = wait_for(lambda: bench.signed("stuck"))
        assert is_running(pid)
        worker.kill()
    wait_for(lambda: not is_running(pid), 20)
