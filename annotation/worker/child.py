"""A worker's child process. It does the tasks that it is sent, one at a time.

A task that computes in one of the worker's own threads would hold the GIL while another thread
holds SQLite's write lock, and annotators would wait for both.
"""

import gc
import os
import signal
import sys
import threading
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

import django


def main(descriptor: int, niceness: int) -> None:
    # First, since on Linux only the threads that start later inherit it.
    os.nice(niceness)
    # These can reach the whole group. The worker says when to stop, and hands the task back.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    gc.set_threshold(50_000)
    django.setup()
    from django.db import connection

    from annotation.worker.sweep import surviving

    worker, calls = Connection(descriptor), SimpleQueue[Any]()
    threading.Thread(target=_listen, args=[worker, calls], daemon=True).start()
    while True:
        call = calls.get()
        with surviving():
            call()
        connection.close()
        worker.send(None)


def _listen(worker: Connection, calls: SimpleQueue[Any]) -> None:
    """A message is a function to call, or None for "stop at the next step"."""
    from annotation.worker.sweep import stopping

    try:
        while True:
            if call := worker.recv():
                stopping.clear()
                calls.put(call)
            else:
                stopping.set()
    except (EOFError, ConnectionError):
        pass
    except Exception:
        sys.excepthook(*sys.exc_info())
    # The worker is gone, perhaps killed. A task can be cut off anywhere.
    os._exit(1)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
