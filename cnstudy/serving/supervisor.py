"""The web server and the worker, started and stopped together."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from http.client import HTTPConnection, HTTPException
from types import TracebackType

from annotation.errors import InputError

START_SECONDS = 120
# Long enough for most model calls in flight to end and be saved.
STOP_SECONDS = 130
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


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
    def __init__(self, listener: socket.socket, with_worker: bool = True) -> None:
        self._with_worker = with_worker
        self._listener = listener
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self._asked_to_stop = threading.Event()
        self._hurried = False

    def __enter__(self) -> "Supervisor":
        self._handlers = {number: signal.signal(number, self._stop) for number in STOP_SIGNALS}
        descriptor = self._listener.fileno()
        self._start(
            "web server",
            "gunicorn",
            "cnstudy.wsgi",
            "--bind",
            f"fd://{descriptor}",
            "--config",
            "python:cnstudy.serving.gunicorn_settings",
            "--no-control-socket",
            pass_fds=[descriptor],
        )
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._listener.close()
        for child in self._children.values():
            child.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        while self._running() and not self._hurried and time.monotonic() < deadline:
            time.sleep(0.05)
        for child in self._running():
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def wait_until_ready(self) -> bool:
        """False if it was asked to stop first."""
        deadline = time.monotonic() + START_SECONDS
        while not self._answers():
            if self._asked_to_stop.wait(0.05):
                return False
            self._require_children()
            if time.monotonic() > deadline:
                raise InputError(f"The web server did not answer in {START_SECONDS} seconds.")
        # Only now, or its imports would slow the web server's.
        if self._with_worker:
            self._start("worker", "cnstudy", "worker")
        return True

    def wait_until_asked_to_stop(self) -> None:
        while not self._asked_to_stop.wait(0.2):
            self._require_children()

    def _start(self, name: str, *module: str, pass_fds: list[int] | None = None) -> None:
        self._children[name] = subprocess.Popen(
            # -P: a folder called `agents` or `analysis` where the user stands must not shadow ours.
            [sys.executable, "-P", "-m", *module],
            env=os.environ | {"CNSTUDY_SUPERVISOR": str(os.getpid())},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=pass_fds or [],
            # Ctrl-C reaches only the supervisor, which asks each child once to finish its work.
            start_new_session=True,
        )

    def _answers(self) -> bool:
        connection = HTTPConnection(local_host(self._listener), self._listener.getsockname()[1], 1)
        try:
            connection.request("HEAD", "/static/cnstudy/icon.svg", headers={"Host": "localhost"})
            return connection.getresponse().status == 200
        except (OSError, HTTPException):
            return False
        finally:
            connection.close()

    def _running(self) -> list[subprocess.Popen[bytes]]:
        return [child for child in self._children.values() if child.poll() is None]

    def _require_children(self) -> None:
        for name, child in self._children.items():
            if child.poll() is not None and not self._asked_to_stop.is_set():
                raise InputError(f"The {name} stopped by itself, with status {child.returncode}.")

    def _stop(self, number: int, frame: object) -> None:
        self._hurried = self._asked_to_stop.is_set() and number == signal.SIGINT
        self._asked_to_stop.set()


def follow_supervisor() -> None:
    """In a child: stop if the supervisor is killed, which would leave no one to stop us."""
    supervisor = os.environ.get("CNSTUDY_SUPERVISOR")

    def watch() -> None:
        while str(os.getppid()) == supervisor:
            time.sleep(1)
        os.kill(os.getpid(), signal.SIGTERM)

    if supervisor:
        threading.Thread(target=watch, name="cnstudy-follow", daemon=True).start()
