"""How `cnstudy serve` runs gunicorn."""

import gc

from cnstudy.serving.supervisor import follow_supervisor

workers = 2
worker_class = "gthread"
threads = 8
preload_app = True
graceful_timeout = 10
loglevel = "warning"

# As in the `cnstudy` command.
gc.set_threshold(50_000)


def when_ready(server: object) -> None:
    # Otherwise each forked process searches the loaded application for cycles, and so copies it.
    gc.freeze()
    follow_supervisor()
