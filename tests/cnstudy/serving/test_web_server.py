"""The web server on a real socket, with one thread, so that a client who held it would show."""

import errno
import hashlib
import os
import select
import socket
import threading
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse

import pytest
from django.http import FileResponse, HttpResponse, StreamingHttpResponse
from waitress.buffers import TempfileBasedBuffer

from annotation.errors import Crowded
from cnstudy.serving.supervisor import listen
from cnstudy.serving.web import connections, server
from tests.running import wait_for

POST = b"POST / HTTP/1.1\r\nHost: localhost\r\n"
STALLS = {
    "in the headers": POST,
    "in the body": POST + b"Content-Length: 5000\r\n\r\nq=",
    "in a chunk": POST + b"Transfer-Encoding: chunked\r\n\r\n100\r\nq=",
}
ROW, ROWS = b"x" * 999 + b"\n", 30_000


class Served:
    def __init__(self, stack, host="127.0.0.1", most=200):
        self.stack, self.bodies, self.closed = stack, [], []
        self.stop, self.release = threading.Event(), threading.Event()
        listener = listen(host, 0)
        self.address = listener.getsockname()[:2]
        self.server = server.WebServer(self.application, listener, threads=1, connections=most)
        self.thread = threading.Thread(target=self.server.run_until, args=[self.stop])
        self.thread.start()
        stack.callback(self.thread.join)
        stack.callback(self.stop.set)

    def application(self, environ, start_response):
        path = environ["PATH_INFO"]
        body = environ["wsgi.input"].read(int(environ.get("CONTENT_LENGTH") or 0))
        self.bodies.append(body)
        if path == "/slow":
            self.release.wait(30)
        if path == "/crowded" and not self.release.is_set():
            response = HttpResponse(status=503, headers={"Content-Length": 0})
            Crowded().mark(response)
        elif path == "/rows":
            response = StreamingHttpResponse(ROW for _ in range(ROWS))
        elif path == "/large":
            response = HttpResponse(ROW * ROWS, headers={"Content-Length": len(ROW) * ROWS})
        elif path == "/file":
            response = FileResponse(open(__file__, "rb"))  # noqa: SIM115, PTH123
        else:
            response = HttpResponse(environ.get("HTTP_X_FORWARDED_PROTO", "ok"))
            response["Content-Length"] = len(response.content)
        # Its own would also tidy database connections.
        response.close = lambda: self.closed.append(path)
        start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
        return response

    def connect(self, sending=b""):
        link = self.stack.enter_context(socket.create_connection(self.address, timeout=30))
        link.sendall(sending)
        return link

    def client(self):
        return self.stack.enter_context(closing(HTTPConnection(*self.address, timeout=30)))

    def ask(self, *arguments, **options):
        with closing(self.client()) as client:
            client.request(*arguments, **options)
            response = client.getresponse()
            return response.status, response.read()

    def open_connections(self):
        return len(self.server._connections())


def answer_on(link):
    with HTTPResponse(link) as response:
        response.begin()
        return response.status, response.read()


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def served(stack):
    return Served(stack)


def test_stalled_requests_hold_no_thread_and_can_still_finish(served):
    links = {name: [served.connect(sent) for _ in range(34)] for name, sent in STALLS.items()}
    assert served.ask("POST", "/", b"answer") == (200, b"ok")
    assert served.bodies == [b"answer"]
    links["in a chunk"][0].sendall(b"a" * 254 + b"\r\n0\r\n\r\n")
    assert answer_on(links["in a chunk"][0]) == (200, b"ok")
    assert served.bodies[1] == b"q=" + b"a" * 254


def test_a_silent_client_is_dropped_and_nothing_of_its_request_is_used(served, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.2)
    monkeypatch.setattr(connections, "LINGER_SECONDS", 0.2)
    # What this one has sent would earn it hours, had it gone on.
    monkeypatch.setattr(connections, "SLOWEST_RATE", 0.0001)
    mute, stalled = served.connect(), [served.connect(sent) for sent in STALLS.values()]
    for link in stalled:
        status, text = answer_on(link)
        assert (status, b"Check your connection" in text) == (408, True)
    assert mute.recv(1) == b""
    wait_for(lambda: not served.open_connections())
    assert served.bodies == []


@pytest.mark.parametrize("stall", ["in the headers", "in the body"])
def test_a_trickle_is_dropped(served, monkeypatch, stall):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 0.5)
    link = served.connect(STALLS[stall])
    for _ in range(500):
        if select.select([link], [], [], 0.02)[0]:
            break
        link.sendall(b"a")
    else:
        pytest.fail("It was never dropped.")
    assert answer_on(link)[0] == 408


def test_an_upload_that_keeps_moving_outlasts_the_deadline(served, monkeypatch):
    monkeypatch.setattr(connections, "REQUEST_SECONDS", 1)
    pieces = [hashlib.sha256(bytes([n])).digest() * 1000 for n in range(40)]

    def slowly():
        for piece in pieces:
            time.sleep(0.05)
            yield piece

    assert served.ask("POST", "/", slowly()) == (200, b"ok")
    assert served.bodies == [b"".join(pieces)]


def test_a_request_may_take_its_thread_longer_than_any_deadline(served, monkeypatch):
    for name in ("REQUEST_SECONDS", "RESPONSE_SECONDS", "KEEP_ALIVE_SECONDS"):
        monkeypatch.setattr(connections, name, 0.3)
    slow = served.connect(b"GET /slow HTTP/1.1\r\nHost: localhost\r\n\r\n")
    assert served.connect().recv(1) == b""
    served.release.set()
    assert answer_on(slow) == (200, b"ok")
    assert slow.recv(1) == b""


def test_a_body_just_past_the_limit_is_refused_in_words(stack, monkeypatch):
    most = 8_000_000
    monkeypatch.setattr(server, "MAX_BODY_BYTES", most)
    served = Served(stack)
    # Like a browser, this client reads nothing until it has sent all.
    for body in (b"a" * (most + 1), iter([b"a" * most, b"a"])):
        status, text = served.ask("POST", "/", body)
        assert (status, b"a file may have 250 MB" in text) == (413, True)
    assert served.bodies == []
    assert served.ask("POST", "/", b"a" * most)[0] == 200


def test_a_full_disk_refuses_an_upload_and_not_a_save(served, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(TempfileBasedBuffer, "append", full)
    monkeypatch.setattr(TempfileBasedBuffer, "close", full)
    status, text = served.ask("POST", "/", b"a" * 2_000_000)
    assert (status, b"free some space" in text) == (507, True)
    assert served.ask("POST", "/", b"a" * 500_000)[0] == 200


def test_one_connection_past_the_limit_is_told_to_try_again(stack):
    served = Served(stack, most=3)
    *held, last = [served.connect(POST) for _ in range(3)]
    status, text = served.ask("GET", "/")
    assert (status, b"too many connections" in text) == (503, True)
    last.sendall(b"\r\n")
    assert answer_on(last)[0] == 200
    for link in held:
        link.close()
    wait_for(lambda: served.open_connections() <= 1)
    assert served.ask("GET", "/")[0] == 200


def test_a_slow_reader_holds_no_thread_and_is_dropped_in_the_end(served, monkeypatch):
    slow, _ = [served.connect(b"GET /rows HTTP/1.1\r\nHost: localhost\r\n\r\n") for _ in range(2)]
    wait_for(lambda: served.closed == ["/rows"] * 2)
    assert served.ask("GET", "/") == (200, b"ok")
    assert answer_on(slow) == (200, ROW * ROWS)
    wait_for(lambda: served.open_connections() == 1)
    monkeypatch.setattr(connections, "RESPONSE_SECONDS", 0.1)
    wait_for(lambda: not served.open_connections())


def test_head_has_no_body_to_spoil_the_next_answer(served):
    link = served.connect(
        b"HEAD / HTTP/1.1\r\n\r\nHEAD /file HTTP/1.1\r\n\r\n"
        b"GET / HTTP/1.1\r\nConnection: close\r\n\r\n"
    )
    with link.makefile("rb") as answers:
        *heads, body = answers.read().split(b"\r\n\r\n")
    assert ([head[:12] for head in heads], body) == ([b"HTTP/1.1 200"] * 3, b"ok")


def test_a_script_that_finds_no_place_waits_without_a_thread(served, monkeypatch):
    monkeypatch.setattr(Crowded, "retry_seconds", 0)
    script = served.connect(b"GET /crowded HTTP/1.1\r\n\r\n")
    wait_for(lambda: served.closed.count("/crowded") >= 2)
    assert served.ask("POST", "/", b"answer") == (200, b"ok")
    # Only a request that reads is safe to repeat.
    assert served.ask("POST", "/crowded", b"x")[0] == 503
    served.release.set()
    assert answer_on(script) == (200, b"ok")
    script.sendall(b"GET / HTTP/1.1\r\n\r\n")
    assert answer_on(script) == (200, b"ok")


def test_a_client_that_asks_before_it_sends_is_told_at_once(served):
    asking = POST + b"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n"
    link = served.connect(asking % 2)
    assert link.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
    link.sendall(b"q=")
    assert (answer_on(link), served.bodies) == ((200, b"ok"), [b"q="])
    assert answer_on(served.connect(asking % 10**10))[0] == 413


def test_a_large_answer_is_not_held_back_by_the_request_behind_it(served):
    link = served.connect(b"GET /large HTTP/1.1\r\n\r\nGET /slow HTTP/1.1\r\n\r\n")
    link.settimeout(10)
    wait_for(lambda: len(served.bodies) == 2)
    try:
        assert answer_on(link) == (200, ROW * ROWS)
    finally:
        served.release.set()
    assert answer_on(link) == (200, b"ok")


def test_a_proxys_header_reaches_the_site(served):
    assert served.ask("GET", "/", headers={"X-Forwarded-Proto": "http"}) == (200, b"http")


def test_it_listens_on_ipv6(stack):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("This machine has no IPv6.")
    assert Served(stack, "::1").ask("GET", "/") == (200, b"ok")


def test_stopping_finishes_what_has_arrived_and_waits_for_no_stall(served, monkeypatch):
    monkeypatch.setattr(server, "FINISH_SECONDS", 600)
    stalled = served.connect(STALLS["in the body"])
    slow = served.connect(b"GET /slow HTTP/1.1\r\nHost: localhost\r\n\r\n")
    wait_for(lambda: served.bodies)
    served.stop.set()
    served.thread.join(0.6)
    served.release.set()
    assert answer_on(slow) == (200, b"ok")
    assert stalled.recv(1) == b""
