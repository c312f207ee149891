"""One web process: waitress on the socket that `serve` listens at."""

import logging
import socket
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress import wasyncore
from waitress.server import create_server

from annotation.errors import Crowded
from cnstudy.serving.web.connections import MAX_BODY_BYTES, Connection, TryLater
from cnstudy.serving.web.sizes import SPARE_CONNECTIONS

BACKLOG = 2048
BLOCK_BYTES = 64 * 1024
FINISH_SECONDS = 10


class WebServer:
    def __init__(
        self, application: WSGIApplication, listener: socket.socket, threads: int, connections: int
    ) -> None:
        self._application = application
        self._sockets: dict[int, Any] = {}
        server: Any = create_server(
            self._respond,
            map=self._sockets,
            sockets=[listener],
            backlog=BACKLOG,
            threads=threads,
            connection_limit=connections + SPARE_CONNECTIONS,
            ident="cnstudy",
            recv_bytes=BLOCK_BYTES,
            max_request_header_size=BLOCK_BYTES,
            max_request_body_size=MAX_BODY_BYTES + 1,
            # What a client has not read waits in a file, and never in a thread.
            outbuf_high_watermark=sys.maxsize,
            # Connection keeps the deadlines.
            channel_timeout=sys.maxsize,
            # Settings say whether X-Forwarded-Proto is believed.
            clear_untrusted_proxy_headers=False,
            log_socket_errors=False,
        )
        server.channel_class = Connection
        self._server = server
        # It warns whenever a request waits for a thread.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)

    def run_until(self, stop: threading.Event) -> None:
        """Then finish the requests that have arrived."""
        checked_at = time.monotonic()
        while not stop.is_set():
            self._watch_sockets()
            if time.monotonic() - checked_at > 0.5:
                checked_at = time.monotonic()
                for connection in self._connections():
                    connection.enforce_deadlines(time.time())
        self._server.accepting = False
        deadline = time.monotonic() + FINISH_SECONDS
        while any(each.answering for each in self._connections()) and time.monotonic() < deadline:
            self._watch_sockets()
        self._server.task_dispatcher.shutdown(timeout=1)
        wasyncore.close_all(self._sockets)

    def _watch_sockets(self) -> None:
        wasyncore.loop(timeout=0.25, use_poll=True, map=self._sockets, count=1)

    def _connections(self) -> list[Connection]:
        return list(self._server.active_channels.values())

    def _respond(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        response: Any = self._application(environ, start_response)
        is_crowded = Crowded.MARK in getattr(response, "headers", ())
        if is_crowded and environ["REQUEST_METHOD"] in ("GET", "HEAD"):
            response.close()
            raise TryLater
        if environ["REQUEST_METHOD"] == "HEAD":
            # Django leaves it to the server to drop the body, and waitress to the application.
            response.close()
            return []
        return _in_blocks(response) if getattr(response, "streaming", False) else response


def _in_blocks(response: Any) -> Iterator[bytes]:
    """A download comes a row at a time, and each piece would cost a system call."""
    block = bytearray()
    with closing(response):
        for piece in response:
            block += piece
            if len(block) >= BLOCK_BYTES:
                yield bytes(block)
                block.clear()
    yield bytes(block)
