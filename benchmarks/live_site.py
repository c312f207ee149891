"""`cnstudy serve` on a throwaway lab, and browsers that visit it."""

import csv
import html
import json
import random
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPMessage
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urljoin, urlsplit

import psycopg
from urllib3 import encode_multipart_formdata

from benchmarks.judging_tools import FORM, text
from benchmarks.scratch import cluster
from tests.running import Site

CLAIMS, TEXTS_A_CLAIM = 3, 130
LOG_IN = """
from django.contrib.auth import get_user_model
from django.test import Client
client = Client()
client.force_login(get_user_model().objects.create_superuser("researcher"))
print(client.cookies.output(attrs=["none"], header=""))
"""


@dataclass(frozen=True)
class Page:
    path: str
    status: int
    headers: HTTPMessage
    content: bytes

    def find(self, pattern: str) -> str:
        found = re.search(pattern, self.content.decode(errors="replace"))
        return html.unescape(found[1]) if found else ""

    def hidden(self) -> dict[str, str]:
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', self.content.decode())
        return {name: html.unescape(value) for name, value in fields}


class Browser:
    """It keeps a connection and cookies, follows redirects, and notes every status."""

    def __init__(self, port: int, cookie: str = "") -> None:
        self._link = HTTPConnection("127.0.0.1", port, timeout=600)
        self._cookies = SimpleCookie(cookie)
        self.statuses: list[int] = []

    def get(self, path: str, htmx: bool = False) -> Page:
        return self._send(path, None, {"HX-Request": "true"} if htmx else {"Accept": "text/html"})

    def post(self, path: str, fields: Mapping[str, Any], htmx: bool = False) -> Page:
        headers = FORM | ({"HX-Request": "true"} if htmx else {})
        return self._send(path, urlencode(fields, doseq=True).encode(), headers)

    def upload(self, path: str, fields: Mapping[str, Any], file: Path) -> Page:
        body, kind = encode_multipart_formdata({**fields, "file": (file.name, file.read_bytes())})
        return self._send(path, body, {"Content-Type": kind})

    def _send(self, path: str, body: bytes | None, headers: dict[str, str]) -> Page:
        cookies = "; ".join(f"{name}={one.value}" for name, one in self._cookies.items())
        request = "GET" if body is None else "POST", path, body, headers | {"Cookie": cookies}
        was_idle = self._link.sock is not None
        try:
            self._link.request(*request)
            response = self._link.getresponse()
        except (ConnectionError, HTTPException):
            if not was_idle:
                raise
            # The server had closed it. A browser would open another too.
            self._link.close()
            return self._send(path, body, headers)
        page = Page(path, response.status, response.headers, response.read())
        self.statuses.append(page.status)
        for cookie in page.headers.get_all("Set-Cookie", []):
            self._cookies.load(cookie)
        onward = page.headers["Location"] or page.headers["HX-Redirect"]
        return self.get(urljoin(path, onward)) if onward else page


class LiveSite(Site):
    port = 0

    def add_topic(self, slug: str, claims: int, texts_a_claim: int) -> None:
        rng, file = random.Random(0), self.folder / "texts.csv"
        with file.open("w", newline="") as texts:
            rows = [(f"Claim {n % claims}.", text(rng)) for n in range(claims * texts_a_claim)]
            csv.writer(texts).writerows([("claim", "text"), *rows])
        self.run("import_texts", file, "--topic", slug)

    def open_crowd_study(self, places: int, pairs_each: int) -> str:
        """A study on Prolific, with fresh texts. Returns the path of its one link."""
        self.add_topic("crowd", CLAIMS, TEXTS_A_CLAIM)
        sizes = ("--annotators", places, "--pairs-per-claim", pairs_each // CLAIMS)
        sharing = ("--allocation", "shared", "--judges-per-pair", 5)
        enrolment = ("--enrolment", "prolific", "--completion-code", "DONE", "--open")
        made = self.run("create_study", "crowd", "--topic", "crowd", *sizes, *sharing, *enrolment)
        return urlsplit(made.stdout.split()[0]).path

    def ask(self, expression: str) -> Any:
        """The value of an expression about the models, through JSON."""
        script = f"import json; print(json.dumps({expression}))"
        return json.loads(self.run("shell", "-c", script).stdout.splitlines()[-1])

    def column(self, sql: str) -> list[Any]:
        """Unlike `ask`, it starts no process that would compete with the server."""
        if url := self.environment.get("DATABASE_URL"):
            with psycopg.connect(url) as database:
                return [value for (value,) in database.execute(sql)]
        return [value for (value,) in self.execute(sql)]

    def researcher(self) -> Browser:
        return Browser(self.port, self.run("shell", "-c", LOG_IN).stdout.splitlines()[-1])

    @contextmanager
    def served(self) -> Iterator[None]:
        # The harness prints the server's log, which is no result.
        with redirect_stdout(sys.stderr), self.started("serve", "--port", 0) as server:
            self.port = int(server.find(r"running at http://127\.0\.0\.1:(\d+)"))
            yield


@contextmanager
def live_site(on_cluster: bool, **environment: str) -> Iterator[LiveSite]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if on_cluster:
            environment |= stack.enter_context(cluster(folder))
        yield LiveSite(folder, **environment)
