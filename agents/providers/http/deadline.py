"""A limit on the time and size of a whole call.

The SDKs time each read by itself, so a server that drips bytes could hold a call for ever. Here
each read gets only what is left of its call's time, which takes no second thread.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

MOST_BYTES = 32_000_000


class Overdue(Exception):
    pass


class Endless(Exception):
    pass


@dataclass
class _Call:
    ends_at: float
    received: int = 0


_call: ContextVar[_Call] = ContextVar("call")


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """For a client that has `HOOKS`. An SDK may wrap our errors, so they are raised anew.

    Inside another, the earlier of the two holds.
    """
    call = _Call(time.monotonic() + seconds)
    if outer := _call.get(None):
        call.ends_at = min(call.ends_at, outer.ends_at)
    token = _call.set(call)
    try:
        yield
    except Exception as error:
        if isinstance(error.__cause__, Overdue | Endless):
            raise error.__cause__ from None
        raise
    finally:
        _call.reset(token)


def _bounded(read: Callable[[int, float], bytes]) -> Callable[..., bytes]:
    def bounded_read(max_bytes: int, timeout: float | None = None) -> bytes:
        # A connection outlives its call, and serves other threads' calls later.
        call = _call.get()
        left = call.ends_at - time.monotonic()
        if left <= 0:
            raise Overdue
        if call.received > MOST_BYTES:
            raise Endless
        data = read(max_bytes, left)
        call.received += len(data)
        return data

    return bounded_read


def _trace(event: str, info: dict[str, Any]) -> None:
    if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
        stream = info["return_value"]
        stream.read = _bounded(stream.read)


def _watch(request: Any) -> None:
    request.extensions["trace"] = _trace
    left = max(_call.get().ends_at - time.monotonic(), 0.001)
    request.extensions["timeout"] = dict.fromkeys(("connect", "write", "read", "pool"), left)


# The `event_hooks` of an httpx or httpx2 client.
HOOKS = {"request": [_watch]}
