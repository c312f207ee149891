"""What annotators and researchers see when a process of `serve` dies."""

import os
import signal
import socket
import time
from contextlib import ExitStack
from urllib.parse import urlencode, urljoin, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from agents.models import Run
from cnstudy.serving import restarts
from cnstudy.serving.restarts import WEB, WORKER, Restart
from tests.cnstudy.serving.test_web_server import STALLS
from tests.cnstudy.test_serving import CALLS, REFINE, finished, held_model
from tests.factories import filled_in
from tests.running import children_of, wait_for


class Visitor:
    def __init__(self, address):
        self.address = address
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def page(self, **form):
        with self.opener.open(self.address, urlencode(form).encode() or None, 60) as response:
            return response.read().decode()

    def submit(self, **typed):
        return self.page(**filled_in(self.page()) | typed)


@pytest.mark.slow
def test_judging_goes_on_through_stalls_a_killed_worker_and_a_killed_web_process(
    tmp_path, new_site
):
    site = new_site(tmp_path)
    with (
        held_model(site) as (model, release),
        site.started("demo", "--bare", "--port", 0) as demo,
        ExitStack() as stalled,
    ):
        link = demo.find(r"Annotator: +(\S+)")
        annotator = Visitor(link)
        researcher = Visitor(urljoin(link, "/admin/login/?next=/admin/"))
        home = researcher.submit(username="demo", password=demo.find(r"Password: (\S+)"))
        assert "Needs your attention" in home
        assert "restart" not in home
        researcher.address = urljoin(link, "/admin/")
        annotator.page(consent="yes")
        for sent in 34 * list(STALLS.values()):
            address = ("127.0.0.1", urlsplit(link).port)
            stalled.enter_context(socket.create_connection(address)).sendall(sent)
        annotator.submit()

        run_id = site.command(*REFINE, "held").strip()
        wait_for(lambda: model.calls)
        [worker] = children_of(demo.process.pid, running="cnstudy worker")
        os.kill(worker, signal.SIGKILL)
        release.set()
        annotator.submit()
        wait_for(lambda: "The worker was restarted" in researcher.page())

        # The only one, so the next request waits in the socket for its successor.
        [web] = children_of(demo.process.pid, running="cnstudy.serving.web")
        os.kill(web, signal.SIGKILL)
        demo.find("(The web process was killed)")
        # The lease and the killed call are waited for until they lapse, so let that time pass.
        site.execute("UPDATE agents_flight SET expires_at = '2000-01-01' WHERE id = 1")
        site.execute("UPDATE agents_run SET lease_expires_at = '2000-01-01' WHERE lease_token = 1")
        annotator.submit()
        home = researcher.page()
        for said in ("The worker was restarted", "A web process was restarted", "little memory"):
            assert said in home
        assert (finished(site, run_id)["status"], len(model.calls)) == ("done", CALLS + 1)
        assert site.execute("SELECT count(*) FROM annotation_assignment WHERE done") == [(3,)]
        assert demo.press_ctrl_c() == 0
    assert "Traceback" not in demo.output()


def home_after(client, monkeypatch, name=WORKER, ago=0, status=-9, times=1, wait=0):
    at = time.time() - ago
    monkeypatch.setattr(restarts, "_news", [Restart(name, at, status, times, at + wait)])
    return client.get("/admin/").context["notices"]


def test_home_says_so_while_it_waits_and_asks_nobody_to_start_one(admin_client, topic, monkeypatch):
    Run.objects.create(topic=topic, kind="refinement", status="queued", inputs={})
    [notice] = home_after(admin_client, monkeypatch, times=6, wait=30)
    assert (notice.subject, notice.urgent) == ("The worker is waiting to restart", True)
    for said in ("was killed just now", "6 times", "It starts again in", "fewer runs at once"):
        assert said in notice.problem
    # Long after its restart, a silent worker is news again.
    notices = home_after(admin_client, monkeypatch, ago=600, wait=30)
    assert [each.subject for each in notices] == [
        "No worker is running",
        "The worker was restarted",
    ]


def test_home_blames_memory_only_for_a_kill_and_forgets_after_a_day(admin_client, monkeypatch):
    [notice] = home_after(admin_client, monkeypatch, WEB, ago=23.9 * 3600, status=1)
    assert (notice.subject, notice.urgent) == ("A web process was restarted", False)
    assert "stopped with an error (status 1) 23\xa0hours ago" in notice.problem
    assert "memory" not in notice.problem
    assert home_after(admin_client, monkeypatch, WEB, ago=24 * 3600) == []
