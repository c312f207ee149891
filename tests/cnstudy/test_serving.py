"""`demo`, `serve` and `worker` as real processes."""

import json
import os
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from django.core.management import CommandError

from agents.runs.calls.transaction import FLIGHT_SECONDS
from tests.agents.runs.driving import SHORT
from tests.factories import command
from tests.loopback import Loopback, valid_answer
from tests.running import alive, children_of, wait_for

pytestmark = pytest.mark.slow

REFINE = ("refine", "--topic", "everyday-myths", *SHORT, "--model")
CALLS = 18

fetch = build_opener(ProxyHandler({})).open


def finished(site, run_id):
    """Its report, once it is at rest."""
    site.wait_for_run(run_id)
    return json.loads(site.command("run_report", run_id))


@contextmanager
def held_model(site):
    """A model that keeps its first caller waiting until it is released."""
    release = threading.Event()
    with Loopback(lambda call: release.wait(90) and valid_answer(call)) as model:
        options = ["--model-id", "m", "--base-url", model.url]
        site.command("load_topic", "everyday-myths")
        site.command("add_model", "held", "--provider", "openai-compatible", *options)
        try:
            yield model, release
        finally:
            release.set()


def test_the_demo_serves_and_ctrl_c_stops_everything(tmp_path, new_site):
    site = new_site(tmp_path)
    with site.started("demo", "--bare", "--port", 0) as demo:
        link, password = demo.find(r"Annotator: +(\S+)"), demo.find(r"Password: (\S+)")
        assert b"Before you start" in fetch(link).read()
        assert site.command("open_study", "demo").split()[0] == link
        run_id = site.run(*REFINE, "rehearsal").stdout.strip()
        assert finished(site, run_id)["status"] == "done"
        processes = children_of(demo.process.pid)
        # The web process and the worker, which has processes of its own.
        assert len(processes) >= 2
        assert demo.press_ctrl_c() == 0
    assert not alive(processes)
    assert not any(word in demo.output() for word in ("WARNING", "ERROR", "Traceback"))

    with site.started("demo", "--port", urlsplit(link).port) as again:
        assert again.find(r"Annotator: +(\S+)") == link
        assert again.find(r"Password: (\S+)") != password
        processes = children_of(again.process.pid)
        again.process.kill()
        wait_for(lambda: not alive(processes))


def test_a_port_in_use_is_a_plain_error(db):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(CommandError, match="Choose another with --port"),
    ):
        command("serve", "--port", taken.getsockname()[1])


def test_ctrl_c_saves_the_call_in_flight_and_the_next_start_goes_on(tmp_path, new_site):
    site = new_site(tmp_path)
    with held_model(site) as (model, release):
        run_id = site.command(*REFINE, "held").strip()
        with site.started("serve", "--port", 0) as server:
            wait_for(lambda: model.calls)
            os.killpg(server.process.pid, signal.SIGINT)
            server.find("(Stopping)")
            with pytest.raises(subprocess.TimeoutExpired):
                server.process.wait(2)
            release.set()
            assert server.process.wait(60) == 0
        assert len(model.calls) == 1
        with site.started("worker"):
            report = finished(site, run_id)
    assert (report["status"], report["usage"]["calls"], len(model.calls)) == ("done", CALLS, CALLS)


def test_resume_takes_over_from_a_killed_process_at_once(tmp_path, new_site):
    site = new_site(tmp_path)
    with held_model(site) as (model, release):
        with site.started(*REFINE, "held", "--foreground") as first:
            run_id = first.find(r"^(\d+)\n")
            wait_for(lambda: model.calls)
            first.process.kill()
        release.set()
        # The killed call is waited for until it lapses, so let that time pass.
        lapsed = f"datetime(expires_at, '-{FLIGHT_SECONDS} seconds')"
        site.execute(f"UPDATE agents_flight SET expires_at = {lapsed}")
        site.run("resume", run_id, "--foreground")
    # Only the call that was in flight is made again.
    assert (finished(site, run_id)["status"], len(model.calls)) == ("done", CALLS + 1)
