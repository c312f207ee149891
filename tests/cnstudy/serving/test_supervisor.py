"""Restarts, with small programs in place of the web server and the worker."""

import logging
import os
import signal
import subprocess
import sys
import time

import pytest

from annotation.errors import InputError
from cnstudy.serving import children, supervisor
from cnstudy.serving.children import Child
from cnstudy.serving.restarts import WEB, WORKER
from tests.running import alive, children_of, wait_for

SLEEPS = "import time; time.sleep(90)"


@pytest.fixture
def supervised(monkeypatch):
    """A supervisor, which is given each name's program."""
    monkeypatch.setattr(children, "FIRST_WAIT_SECONDS", 0.01)
    popen, programs = subprocess.Popen, {}

    def start(command, **options):
        if "-P" not in command:
            return popen(command, **options)
        program = programs[WORKER if "worker" in command else WEB]
        if isinstance(program, OSError):
            raise program
        return popen([sys.executable, "-S", "-c", program], **options)

    def supervise(web=SLEEPS, worker=SLEEPS):
        programs.update({WEB: web, WORKER: worker})
        monkeypatch.setattr(supervisor.Supervisor, "_answers", lambda _: web == SLEEPS)
        made = supervisor.Supervisor(supervisor.listen("127.0.0.1", 0), 1, with_worker=True)
        made.programs = programs
        return made

    monkeypatch.setattr(subprocess, "Popen", start)
    return supervise


def until(running, condition):
    wait_for(lambda: running._look_after_children() or condition())


def test_the_wait_doubles_up_to_a_limit_and_is_short_again_after_a_steady_run(monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    child = Child(WORKER)
    assert [child.back_off() for _ in range(7)] == [1, 2, 4, 8, 16, 30, 30]
    now = 29
    assert not child.due
    now = 30
    assert child.due
    now = children.STEADY_SECONDS
    assert child.back_off() == 1


def test_a_dead_worker_takes_its_own_processes_along_and_no_other(supervised):
    with supervised(worker="import os; os.fork(); " + SLEEPS) as running:
        running.wait_until_ready()
        web, worker = running._children
        web_process, first = web.process, worker.process
        left_over = wait_for(lambda: children_of(first.pid))
        first.kill()
        until(running, lambda: worker.running and worker.process is not first)
        wait_for(lambda: not alive(left_over))
        assert web.process is web_process
        assert web.running
        last = [worker.process.pid, *wait_for(lambda: children_of(worker.process.pid))]
    wait_for(lambda: not alive(last))


@pytest.mark.parametrize("trouble", ["raise SystemExit(1)", OSError(12, "Cannot allocate memory")])
def test_it_never_gives_up_on_a_worker_that_has_once_started(supervised, trouble, monkeypatch):
    # Nor when its log is on a full disk.
    full = logging.StreamHandler(open(os.devnull))  # noqa: SIM115, PTH123
    monkeypatch.setattr(logging, "raiseExceptions", False)
    monkeypatch.setattr(supervisor.logger, "handlers", [full])
    with full.stream, supervised() as running:
        running.wait_until_ready()
        _, worker = running._children
        running.programs[WORKER] = trouble
        worker.process.send_signal(signal.SIGTERM)
        until(running, lambda: WORKER in running._restarts and running._restarts[WORKER].times > 3)
        running.programs[WORKER] = SLEEPS
        until(running, lambda: worker.running)
        assert running._restarts[WORKER].status == 1


@pytest.mark.parametrize(("broken", "name"), [("web", WEB), ("worker", WORKER)])
def test_a_failure_at_the_first_start_is_a_plain_error(supervised, broken, name):
    def serve():
        with supervised(**{broken: "raise SystemExit(3)"}) as running:
            running.wait_until_ready()
            until(running, lambda: False)

    with pytest.raises(InputError, match=rf"The {name} could not start: .*\(status 3\)"):
        serve()
