"""What a client may take of the server: deadlines, a size limit, and a plain answer past them."""

import logging
import socket
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from annotation.errors import Crowded
from annotation.tables.limits import MAX_FILE_BYTES
from cnstudy.serving.web.sizes import SPARE_CONNECTIONS

# With room for the rest of the form, so that the page itself refuses a file just over its limit.
MAX_BODY_BYTES = MAX_FILE_BYTES + 10_000_000
# A request may be silent this long. In all it has this long, and a second for each SLOWEST_RATE
# bytes that have come: an upload that keeps moving has time, and a trickle does not.
REQUEST_SECONDS = 60
SLOWEST_RATE = 5_000
# Longer, since a slow download shows no movement until the system's buffer has drained.
RESPONSE_SECONDS = 300
# Between requests. Every open connection adds a little to the cost of each request.
KEEP_ALIVE_SECONDS = 5
# A client that is still sending would miss a refusal if its connection were closed at once.
LINGER_SECONDS = 30

REFUSALS = {
    408: "It arrived too slowly. Check your connection, then send it again.",
    413: f"It is too large: a file may have {MAX_FILE_BYTES // 10**6} MB. Split it into parts.",
    503: "The server has too many connections. Wait a moment, then send it again.",
    507: (
        "The server has no room for it in its folder for temporary files. "
        "Ask whoever runs the server to free some space, then send it again."
    ),
}

logger = logging.getLogger(__name__)


class TooLarge(Exception):
    pass


class TryLater(BaseException):
    """Raised in place of an answer. Waitress would turn an ordinary exception into a 500."""


class Request(HTTPRequestParser):
    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            raise TooLarge
        return consumed


class Connection(HTTPChannel):
    """Waitress's own has one deadline, for silence, which misses a client that stops reading."""

    parser_class = Request
    # In waitress, `request` is the one that is arriving and `requests` are those with a thread.
    request: Any
    server: Any
    socket: Any
    _used = False
    _refused_at = _try_again_at = 0.0
    _client_is_behind = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._request_began = time.time()
        most = self.adj.connection_limit - SPARE_CONNECTIONS
        self._one_too_many = len(self.server.active_channels) > most

    @property
    def answering(self) -> bool:
        return bool(self.requests or self.total_outbufs_len)

    def writable(self) -> bool:
        # A thread sends its own response. Waitress would spin meanwhile, for a third more work.
        unsent = self.total_outbufs_len and (self._client_is_behind or not self.requests)
        return bool(unsent or self.will_close or self.close_when_flushed)

    def write_soon(self, data: bytes) -> int:
        written = super().write_soon(data)
        self._client_is_behind = bool(self.total_outbufs_len)
        return written

    def service(self) -> None:
        try:
            super().service()
        except TryLater:
            # The request stays first in this connection's line, and its thread is free.
            self._try_again_at = time.time() + Crowded.retry_seconds

    def received(self, data: bytes) -> bool:
        if self._refused_at:
            return False
        if self._one_too_many:
            self._refuse(503)
            return False
        if self.request is None:
            self._request_began = time.time()
        self._used = True
        try:
            return super().received(data)
        except TooLarge:
            self._refuse(413)
        except OSError as error:
            logger.error("An upload could not be kept in a temporary file: %s", error)
            self._refuse(507)
        return False

    def enforce_deadlines(self, now: float) -> None:
        silence = now - self.last_activity
        if 0 < self._try_again_at <= now:
            self._try_again_at = 0
            self.server.add_task(self)
        if self.requests:
            return
        if self._refused_at:
            overdue = now - self._refused_at > LINGER_SECONDS
        elif self.total_outbufs_len:
            overdue = silence > RESPONSE_SECONDS
        elif self.request is None:
            overdue = silence > (KEEP_ALIVE_SECONDS if self._used else REQUEST_SECONDS)
        else:
            allowed = REQUEST_SECONDS + self.request.body_bytes_received / SLOWEST_RATE
            if silence > REQUEST_SECONDS or now - self._request_began > allowed:
                self._refuse(408)
            return
        if overdue:
            self.handle_close()

    def handle_close(self) -> None:
        self._discard_request()
        super().handle_close()

    def _refuse(self, status: int) -> None:
        self._discard_request()
        self._refused_at = time.time()
        if self.answering:
            # A refusal now would be taken for the answer to an earlier request.
            self.close_when_flushed = True
            return
        text = f"Nothing of this request was saved. {REFUSALS[status]}\n"
        response = (
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
            f"Content-Type: text/plain; charset=utf-8\r\nContent-Length: {len(text)}\r\n\r\n{text}"
        )
        with suppress(OSError):
            self.socket.send(response.encode())
            self.socket.shutdown(socket.SHUT_WR)

    def _discard_request(self) -> None:
        request, self.request = self.request, None
        if request is not None:
            # On a full disk, closing its file fails as writing did.
            with suppress(OSError):
                request.close()
