"""For judging.py: each tool's server with the same work on it, and a simulated annotator."""

import csv
import json
import os
import random
import re
import signal
import socket
import string
import subprocess
import sys
import time
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPException
from itertools import count
from pathlib import Path
from typing import Self
from urllib.parse import urlencode, urljoin, urlsplit

import yaml

from benchmarks.scratch import cluster

CLAIMS, TEXTS_A_CLAIM, PAIRS, WORDS = 3, 130, 2550, 60
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
ASSET = re.compile(r'<(?:script[^>]+src|link[^>]+href)="(/[^/][^"]*)"')

# Copies the study's pairs, as judged, to further annotators of the same study.
FILL = """
from django.db import connection
from annotation.allocation.places import add_places
from annotation.models import Study
study = Study.objects.get()
places = add_places(study, -(-{stored} // (3 * study.pairs.count())))
with connection.cursor() as cursor:
    cursor.execute('''INSERT INTO annotation_assignment (participant_id, pair_id, position, left_id,
        right_id, done, skipped, comment, left_flagged, right_flagged, revision, lean, provisional,
        failed)
        SELECT who.id, pair.id, pair.id, first_id, second_id, TRUE, FALSE, '', FALSE, FALSE, 0, 3,
        FALSE, FALSE
        FROM annotation_participant who, annotation_pair pair WHERE who.id >= %s''', [places[0].pk])
    cursor.execute('''INSERT INTO annotation_judgment (assignment_id, kpi_id, chosen_id)
        SELECT shown.id, kpi.id, left_id FROM annotation_assignment shown, annotation_kpi kpi
        WHERE done''')
"""
COUNT = """
from annotation.models import Judgment
print(Judgment.objects.exclude(submitted_at=None).count(), Judgment.objects.count())
"""


def text(rng: random.Random) -> str:
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=5)) for _ in range(WORDS))


class Annotator:
    """One keep-alive connection, with cookies."""

    page_path = ""

    def __init__(self, port: int) -> None:
        self._link = HTTPConnection("127.0.0.1", port, timeout=60)
        self._cookie = ""
        self.requests = self.faults = 0

    def send(self, path: str, body: str | None = None, headers: dict[str, str] = FORM) -> bytes:
        method = "GET" if body is None else "POST"
        headers = headers | ({"Cookie": self._cookie} if self._cookie else {})
        try:
            self._link.request(method, path, body and body.encode(), headers)
            response = self._link.getresponse()
        except (ConnectionError, HTTPException):
            # The server closed an idle connection. A browser would open another too.
            self._link.close()
            self._link.request(method, path, body and body.encode(), headers)
            response = self._link.getresponse()
        content = response.read()
        self.requests += 1
        self.faults += response.status >= 400
        self._cookie = (response.getheader("Set-Cookie") or self._cookie).split(";")[0]
        if response.status == 303:
            return self.send(urljoin(path, response.headers["Location"]))
        return content

    def cold_page_bytes(self) -> int:
        """The page, with the scripts, styles and icons that it names on its own host."""
        page = self.send(self.page_path)
        return len(page) + sum(len(self.send(path)) for path in set(ASSET.findall(page.decode())))

    def cycle(self) -> None:
        raise NotImplementedError


class CnstudyAnnotator(Annotator):
    def __init__(self, port: int, path: str, javascript: bool) -> None:
        super().__init__(port)
        self.page_path = path
        self._headers = FORM | ({"HX-Request": "true"} if javascript else {})
        self._page = self.send(path, "consent=yes").decode()

    def cycle(self) -> None:
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self._page))
        form |= dict.fromkeys(re.findall(r'type="radio" name="(\w+)"', self._page), "A")
        self._page = self.send(self.page_path, urlencode(form), self._headers).decode()


class PotatoAnnotator(Annotator):
    page_path = "/annotate"

    def __init__(self, port: int, name: str) -> None:
        super().__init__(port)
        self.send("/register", urlencode({"action": "signup", "email": name, "pass": name}))
        self._item = ""
        self._read_page()

    def cycle(self) -> None:
        answers = {f"judgment:q{number}": "A" for number in (1, 2, 3)}
        item, faults = self._item, self.faults
        for path, fields in (
            ("/updateinstance", {"annotations": answers}),
            ("/annotate", {"action": "next_instance"}),
        ):
            body = json.dumps(fields | {"instance_id": item})
            self.send(path, body, {"Content-Type": "application/json"})
        self._read_page()
        self.faults += self._item == item and self.faults == faults

    def _read_page(self) -> None:
        field = re.search(r'<input[^>]+id="instance_id"[^>]*>', self.send(self.page_path).decode())
        if field:
            self._item = re.findall(r'value="([^"]*)"', field[0])[0]


class Server:
    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self.folder = folder
        self.command: list[str] = []
        inherited = {k: v for k, v in os.environ.items() if k not in ("DATABASE_URL", "REDIS_URL")}
        self.environment = inherited | {"CNSTUDY_DATA_DIR": str(folder)}
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]

    def __enter__(self) -> Self:
        with (self.folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self.environment,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        while self._process.poll() is None:
            try:
                Annotator(self.port).send("/")
            except OSError:
                time.sleep(0.2)
            else:
                # Background start-up work would otherwise fall into the timings.
                time.sleep(4)
                return self
        raise SystemExit((self.folder / "log").read_text())

    def __exit__(self, *error: object) -> None:
        os.killpg(self._process.pid, signal.SIGTERM)
        self._process.wait()

    def confirm_stored(self, cycles: int) -> None:
        """Raise if fewer cycles were stored. Potato is taken at its word."""


class Cnstudy(Server):
    def __init__(
        self, folder: Path, annotators: int, stored: int = 0, on_cluster: bool = False
    ) -> None:
        super().__init__(folder)
        self._services = ExitStack()
        if on_cluster:
            self.environment |= self._services.enter_context(cluster(folder))
        self._stored = stored
        self.pairs_each = PAIRS // annotators // CLAIMS * CLAIMS
        rng = random.Random(0)
        with (folder / "texts.csv").open("w", newline="") as file:
            rows = [(f"Claim {n % CLAIMS}.", text(rng)) for n in range(CLAIMS * TEXTS_A_CLAIM)]
            csv.writer(file).writerows([("claim", "text"), *rows])
        self._run("import_texts", folder / "texts.csv", "--topic", "t")
        sizes = ("--annotators", annotators, "--pairs-per-claim", self.pairs_each // CLAIMS)
        self._links = iter(self._run("create_study", "s", "--topic", "t", *sizes, "--open").split())
        if stored:
            self._run("shell", "-c", FILL.format(stored=stored))
        self.command = [sys.executable, "-m", "cnstudy", "serve", "--port", str(self.port)]

    def __exit__(self, *error: object) -> None:
        with self._services:
            super().__exit__()

    def annotator(self, javascript: bool = True) -> Annotator:
        return CnstudyAnnotator(self.port, urlsplit(next(self._links)).path, javascript)

    def confirm_stored(self, cycles: int) -> None:
        timed, total = map(int, self._run("shell", "-c", COUNT).split()[-2:])
        if timed != 3 * cycles or total < self._stored:
            raise SystemExit(f"{cycles} cycles stored {timed} judgments, of {total} in all")

    def _run(self, *arguments: object) -> str:
        command = [sys.executable, "-m", "cnstudy", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout


class Potato(Server):
    def __init__(self, folder: Path, annotators: int, executable: str) -> None:
        super().__init__(folder)
        self.pairs_each = PAIRS // annotators
        self._numbers = count(1)
        rng = random.Random(0)
        with (folder / "pairs.jsonl").open("w") as file:
            for n in range(PAIRS):
                pair = {"id": f"p{n}", "claim": f"Claim {n % CLAIMS}."}
                print(json.dumps(pair | {"texts": [text(rng), text(rng)]}), file=file)
        scheme = {
            "annotation_type": "pairwise",
            "mode": "multi_dimension",
            "name": "judgment",
            "description": "Choose a reply",
            "items_key": "texts",
            "randomize_order": True,
            "label_requirement": {"required": True},
            "dimensions": [{"name": f"q{n}", "description": f"Question {n}"} for n in (1, 2, 3)],
        }
        settings = {
            "annotation_task_name": "Benchmark",
            "annotation_schemes": [scheme],
            "task_dir": ".",
            "output_annotation_dir": "out/",
            "data_files": ["pairs.jsonl"],
            "item_properties": {"id_key": "id", "text_key": "claim"},
            "user_config": {"allow_all_users": True, "users": []},
            "assignment_strategy": "fixed_order",
            "num_annotators_per_item": 1,
            "max_annotations_per_user": self.pairs_each,
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(settings))
        address = ("-p", str(self.port), "--host", "127.0.0.1")
        self.command = [executable, "start", "config.yaml", *address]

    def annotator(self) -> Annotator:
        return PotatoAnnotator(self.port, f"simulated-annotator-{next(self._numbers)}")
