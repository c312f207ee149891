"""Fifty annotators on the real web server, on whichever database the tests are using."""

import os
import random
import socket
import subprocess
import sys
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode, urlsplit

import pytest
from django.db import connection

from annotation.exports.rows import judgment_rows
from annotation.models import Judgment, Study
from tests.factories import filled_in, make_study, make_topic, replies_on
from tests.running import Site, wait_for

pytestmark = pytest.mark.slow

CROWD = 50
PAIRS_EACH = 8
IMPORTED = 12_000
HEADERS = {"HX-Request": "true", "Content-Type": "application/x-www-form-urlencoded"}


class Server:
    def __init__(self, site):
        self.site = site
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=256)
        self.port = self.listener.getsockname()[1]
        self.start()

    def start(self):
        self.processes = [
            subprocess.Popen(
                [sys.executable, "-m", "cnstudy.serving.web", str(self.listener.fileno())],
                env=self.site.environment,
                stdin=subprocess.DEVNULL,
                pass_fds=[self.listener.fileno()],
            )
            for _ in range(2)
        ]

    def kill(self):
        for process in self.processes:
            process.kill()
            process.wait()


class Bot:
    """Enrols and judges at random. Like a person, it saves again when the connection drops."""

    def __init__(self, port, join_path, seed):
        self.port, self.path, self.rng = port, join_path, random.Random(seed)
        self.statuses, self.acknowledged, self.drops = Counter(), [], 0

    def request(self, form=None):
        while True:
            link = HTTPConnection("127.0.0.1", self.port, timeout=120)
            try:
                link.request("POST" if form else "GET", self.path, urlencode(form or {}), HEADERS)
                response = link.getresponse()
                page = response.read().decode()
            except (ConnectionError, HTTPException):
                self.drops += 1
                continue
            finally:
                link.close()
            self.statuses[response.status] += 1
            if response.status != 303:
                return page
            self.path, form = response.headers["Location"], None

    def enrol(self):
        self.page = self.request(filled_in(self.request()))

    def judge(self, hurry):
        while shown := replies_on(self.page):
            side = self.rng.choice("AB")
            hurry.wait(self.rng.uniform(0, 2))
            self.page = self.request(filled_in(self.page, side))
            assert "Last pair saved" in self.page or "All done" in self.page, self.page
            self.acknowledged.append((*shown, int(side == "A")))


@pytest.fixture
def crowd(transactional_db, tmp_path):
    name = connection.settings_dict["NAME"]
    url = f"sqlite:///{name}"
    if connection.vendor == "postgresql":
        url = urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    sizes = {"annotator_count": CROWD, "pairs_per_claim": PAIRS_EACH}
    study = make_study(make_topic(claims=1, texts=40), enrolment="open", **sizes)
    server = Server(Site(tmp_path, DATABASE_URL=url))
    try:
        bots = [Bot(server.port, f"/join/{study.join_token}/", seed) for seed in range(CROWD)]
        with ThreadPoolExecutor(CROWD + 1) as threads:
            list(threads.map(Bot.enrol, bots))
            yield study, server, bots, threads
    finally:
        server.kill()
        server.listener.close()


def stored(study):
    rows = judgment_rows(study)
    return Counter((row["left_text"], row["right_text"], row["left_chosen"]) for row in rows)


def assert_all_judged_once(study, bots):
    assert {status for bot in bots for status in bot.statuses} == {200, 303}
    answers = [answer for bot in bots for answer in bot.acknowledged]
    assert len({frozenset(answer[:2]) for answer in answers}) == len(answers) == CROWD * PAIRS_EACH
    assert stored(study) == dict.fromkeys(answers, 3)


def test_a_crowd_beside_an_import_loses_nothing(crowd, tmp_path):
    study, server, bots, threads = crowd
    rows = (f"{n % 40},1,t{n // 40},u{n % 97},1,{n % 2}" for n in range(IMPORTED))
    file = tmp_path / "old.csv"
    file.write_text("\n".join(["annotator,claim,left,right,kpi,left_chosen", *rows]))
    importing = threads.submit(server.site.run, "import_judgments", file, "--study", "old")
    # Each judges slowly for as long as the import runs, so that their writes meet.
    imported = threading.Event()
    importing.add_done_callback(lambda _: imported.set())
    for work in [threads.submit(bot.judge, imported) for bot in bots]:
        work.result()
    importing.result()

    assert_all_judged_once(study, bots)
    assert not any(bot.drops for bot in bots)
    old = Study.objects.get(slug="old")
    assert Judgment.objects.filter(assignment__participant__study=old).count() == IMPORTED
    assert Judgment.objects.filter(submitted_at__gt=old.created_at).exists()


def test_killing_the_server_loses_no_acknowledged_judgment(crowd):
    study, server, bots, threads = crowd
    hurry = threading.Event()
    hurry.set()
    working = [threads.submit(bot.judge, hurry) for bot in bots]
    for saved_by_then in (60, 200):
        wait_for(lambda n=saved_by_then: sum(len(bot.acknowledged) for bot in bots) >= n)
        server.kill()
        acknowledged = [answer for bot in bots for answer in bot.acknowledged]
        survived = stored(study)
        server.start()
        assert all(survived[answer] == 3 for answer in acknowledged)
        assert set(survived.values()) == {3}
    for work in working:
        work.result()
    assert sum(bot.drops for bot in bots) > 0
    assert_all_judged_once(study, bots)
