"""Compare web servers on the same site: who answers beside stalled uploads, and at what cost.

    pip install gunicorn granian "uvicorn[standard]"
    python -m benchmarks.servers [NAME ...]

Each server has two processes. 20 simulated annotators judge with no think time. Then each saves a
pair while 100 clients stall in their headers, stall in their body, or send it a byte at a time.
The server's processor time is read from /proc, so this needs Linux.
"""

import argparse
import os
import socket
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from benchmarks.judging_tools import Annotator, Cnstudy
from benchmarks.scratch import MISSED

CROWD, CYCLES, STALLED, PATIENCE = 20, 100, 100, 3
WSGI, ASGI = "cnstudy.wsgi:application", "site_asgi:application"
GUNICORN = "gunicorn --no-control-socket --bind 127.0.0.1:{port} --workers 2 --preload"
GRANIAN = "granian --port {port} --workers 2"
SERVERS = {
    "serve": "cnstudy serve --no-worker --port {port}",
    "gunicorn-gthread": f"{GUNICORN} --threads 8 {WSGI}",
    "gunicorn-asgi": f"{GUNICORN} --worker-class asgi {ASGI}",
    "granian-wsgi": f"{GRANIAN} --interface wsgi --blocking-threads 8 {WSGI}",
    "granian-asgi": f"{GRANIAN} --interface asginl {ASGI}",
    "uvicorn": f"uvicorn --port {{port}} --workers 2 --no-access-log {ASGI}",
}
SITE_ASGI = """
import cnstudy.wsgi
from django.core.asgi import get_asgi_application
application = get_asgi_application()
"""
HEAD = (
    "POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 5000\r\n"
    "Content-Type: application/x-www-form-urlencoded\r\n"
)
STALLS = {"headers": "", "body": "\r\nq=", "trickle": "\r\nq="}


def processor_seconds(folder: Path) -> float:
    """Of every process that works in the folder."""
    ticks = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == folder:
                ticks += sum(map(int, (process / "stat").read_text().split(")")[-1].split()[11:13]))
    return ticks / os.sysconf("SC_CLK_TCK")


def answer_beside(stall: str, port: int, crowd: list[Annotator]) -> bool:
    links = [socket.create_connection(("127.0.0.1", port)) for _ in range(STALLED)]
    for link in links:
        link.sendall((HEAD.format(path=crowd[0].page_path) + STALLS[stall]).encode())
    time.sleep(1)
    with ThreadPoolExecutor(len(crowd)) as threads:
        saves = [threads.submit(person.cycle) for person in crowd]
        deadline = time.monotonic() + PATIENCE
        while (unanswered := wait(saves, 0.2).not_done) and time.monotonic() < deadline:
            for link in links if stall == "trickle" else ():
                link.sendall(b"a")
        for link in links:
            link.close()
    return not unanswered and not any(save.exception() for save in saves)


def measure(name: str, folder: Path) -> bool:
    site = Cnstudy(folder, CROWD)
    (folder / "site_asgi.py").write_text(SITE_ASGI)
    site.environment["CNSTUDY_WEB_PROCESSES"] = "2"
    site.command = [sys.executable, "-m", *SERVERS[name].format(port=site.port).split()]
    with site, ThreadPoolExecutor(CROWD) as threads:
        crowd = list(threads.map(lambda _: site.annotator(), range(CROWD)))
        list(threads.map(lambda person: [person.cycle() for _ in range(10)], crowd))
        used, start = processor_seconds(folder), time.perf_counter()
        list(threads.map(lambda person: [person.cycle() for _ in range(CYCLES)], crowd))
        rate = CROWD * CYCLES / (time.perf_counter() - start)
        cost = 1000 * (processor_seconds(folder) - used) / (CROWD * CYCLES)
        site.confirm_stored(CROWD * (CYCLES + 10))
        held = [stall for stall in STALLS if not answer_beside(stall, site.port, crowd)]
    print(
        f"{name}: {cost:.2f} ms of processor time a cycle, {rate:.0f} cycles a second, "
        f"held up by: {', '.join(held) or 'none'}",
        flush=True,
    )
    return not held and not any(person.faults for person in crowd)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help=f"default: those installed of {list(SERVERS)}")
    installed = [name for name, command in SERVERS.items() if find_spec(command.split()[0])]
    names = parser.parse_args().names or installed
    with tempfile.TemporaryDirectory() as scratch:
        free = {name: measure(name, Path(scratch, name).resolve()) for name in names}
    return 0 if free.get("serve", True) else MISSED


if __name__ == "__main__":
    sys.exit(main())
