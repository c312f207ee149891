"""Throwaway PostgreSQL and Redis servers on free ports of 127.0.0.1."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import redis

from tests.requirements import require
from tests.running import wait_for


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def postgres(durable=False):
    """Gives the address of an empty database."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    program = shutil.which("pg_ctl") or (installed and installed[-1])
    require(program, "PostgreSQL is not installed")
    # PostgreSQL refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="cnstudy-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def control(*arguments):
            command = [program, "--silent", "--pgdata", folder, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True)

        port = free_port()
        control("initdb", "-o", "--auth trust -U cnstudy --encoding UTF8 --locale C --no-sync")
        options = f"-h 127.0.0.1 -p {port} -k {folder} -c fsync={durable}"
        control("start", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgres://cnstudy@127.0.0.1:{port}/postgres"
        finally:
            control("stop", "--mode", "immediate")


class Redis:
    """It keeps nothing on disk, so a restart loses every message."""

    def __init__(self, folder):
        require(shutil.which("redis-server"), "redis-server is not installed")
        port = str(free_port())
        self.url = f"redis://127.0.0.1:{port}/0"
        self._options = ["--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]

    def __enter__(self):
        self._process = subprocess.Popen(
            ["redis-server", *self._options], stdout=subprocess.DEVNULL
        )
        wait_for(lambda: self.waiting() is not None)
        return self

    def __exit__(self, *exception):
        self._process.kill()
        self._process.wait()

    def crash_and_restart(self):
        self.__exit__()
        self.__enter__()

    def waiting(self):
        """How many messages no worker has taken. None while the server is down."""
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return client.llen("celery")
