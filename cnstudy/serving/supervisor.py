"""The web server and the worker, started and stopped together, and restarted one by one."""

import logging
import os
import signal
import socket
import threading
import time
from http.client import HTTPConnection, HTTPException
from types import TracebackType

from annotation.errors import InputError
from cnstudy.serving.children import Child
from cnstudy.serving.restarts import WEB, WORKER, Restart, as_news, ending, is_recent

START_SECONDS = 120
# Long enough for most model calls in flight to end and be saved.
STOP_SECONDS = 130
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another with --port or --host."
        ) from error


def local_host(listener: socket.socket) -> str:
    """Where a browser on this machine reaches the server."""
    host = listener.getsockname()[0]
    return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)


class Supervisor:
    def __init__(self, listener: socket.socket, web_processes: int, with_worker: bool) -> None:
        self._listener = listener
        descriptor = listener.fileno()
        first, *self._later = [
            Child(WEB, "cnstudy.serving.web", str(descriptor), pass_fds=(descriptor,))
            for _ in range(web_processes)
        ] + ([Child(WORKER, "cnstudy", "worker")] if with_worker else [])
        self._children = [first]
        self._restarts: dict[str, Restart] = {}
        self._asked_to_stop = threading.Event()
        self._hurried = False

    def __enter__(self) -> "Supervisor":
        self._handlers = {number: signal.signal(number, self._stop) for number in STOP_SIGNALS}
        self._children[0].start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._listener.close()
        for child in self._children:
            if child.process:
                child.process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while any(child.running for child in self._children):
            if self._hurried or time.monotonic() > deadline:
                break
            time.sleep(0.05)
        for child in self._children:
            child.kill()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def wait_until_ready(self) -> bool:
        """False if it was asked to stop first."""
        deadline = time.monotonic() + START_SECONDS
        first = self._children[0]
        while not self._answers():
            if self._asked_to_stop.wait(0.05):
                return False
            if first.process and not first.running:
                raise _cannot_start(first.name, first.process.returncode)
            if time.monotonic() > deadline:
                raise InputError(f"The web server did not answer in {START_SECONDS} seconds.")
        # Only now, or their imports would slow the first one's.
        self._children += self._later
        self._look_after_children()
        return True

    def wait_until_asked_to_stop(self) -> None:
        while not self._asked_to_stop.wait(0.2):
            self._look_after_children()

    def _look_after_children(self) -> None:
        for child in self._children:
            if child.process and not child.running and not self._asked_to_stop.is_set():
                self._note_stop(child, child.process.returncode)
            if child.due:
                self._start(child)

    def _start(self, child: Child) -> None:
        try:
            child.start()
        except OSError as error:
            # As when memory is still short.
            logger.error("The %s could not be started: %s", child.name, error)
            self._note_stop(child, status=1)
        else:
            self._tell([child])

    def _note_stop(self, child: Child, status: int) -> None:
        if status > 0 and child.starting_for_the_first_time:
            raise _cannot_start(child.name, status)
        child.kill()
        wait, now = child.back_off(), time.time()
        last = self._restarts.get(child.name)
        times = last.times + 1 if last and is_recent(last) else 1
        self._restarts[child.name] = Restart(child.name, now, status, times, now + wait)
        self._tell(self._children)
        logger.warning("The %s %s. It starts again in %d s.", child.name, ending(status), wait)

    def _tell(self, children: list[Child]) -> None:
        for child in children:
            if child.name == WEB:
                child.tell(as_news(list(self._restarts.values())))

    def _answers(self) -> bool:
        connection = HTTPConnection(local_host(self._listener), self._listener.getsockname()[1], 1)
        try:
            connection.request("HEAD", "/static/cnstudy/icon.svg", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def _stop(self, number: int, frame: object) -> None:
        self._hurried = self._asked_to_stop.is_set() and number == signal.SIGINT
        self._asked_to_stop.set()


def _cannot_start(name: str, status: int) -> InputError:
    return InputError(
        f"The {name} could not start: it {ending(status)}. "
        "Any lines above say why. Put that right, and start cnstudy again."
    )


def follow_supervisor() -> None:
    """In a child: stop if the supervisor is killed, which would leave no one to stop us."""
    supervisor = os.environ.get("CNSTUDY_SUPERVISOR")

    def watch() -> None:
        while str(os.getppid()) == supervisor:
            time.sleep(1)
        os.kill(os.getpid(), signal.SIGTERM)

    if supervisor:
        threading.Thread(target=watch, name="cnstudy-follow", daemon=True).start()
