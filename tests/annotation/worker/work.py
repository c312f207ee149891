"""Tasks for a child process, which imports them by name. They write down who did them."""

import os
import signal
import tempfile
import time
from pathlib import Path


def sign(lease):
    with Path(lease.task.details["log"]).open("a") as log:
        log.write(f"{os.getpid()} {os.nice(0)} {os.environ['OPENBLAS_NUM_THREADS']}\n")


def run_out_of_memory(lease):
    sign(lease)
    os.kill(os.getpid(), signal.SIGKILL)


def leave_a_file(lease):
    Path(lease.task.details["log"]).write_text(tempfile.mkstemp()[1])
    os.kill(os.getpid(), signal.SIGKILL)


def go_in_steps(lease):
    sign(lease)
    while True:
        lease.note(1, 2, "A step")
        time.sleep(0.02)


def never_look_up(lease):
    sign(lease)
    while True:
        time.sleep(0.02)
