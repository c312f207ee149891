"""How `cnstudy serve` runs gunicorn."""

from cnstudy.serving.supervisor import follow_supervisor

workers = 2
worker_class = "gthread"
threads = 8
preload_app = True
graceful_timeout = 10
loglevel = "warning"


def when_ready(server: object) -> None:
    follow_supervisor()
