import warnings
from argparse import ArgumentParser
from typing import Any

from celery.exceptions import SecurityWarning
from django.db import connection

from annotation.limits import Limit
from annotation.management.base import DomainCommand
from cnstudy.celery import app
from cnstudy.serving.supervisor import follow_supervisor

RUNS = Limit(0, 1_000)


class Command(DomainCommand):
    help = "Run a worker alone. `serve` starts one for you."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--runs", **RUNS.argument("runs to work on at once; default: 4"))

    def handle(self, *args: Any, **options: Any) -> None:
        connection.close()
        follow_supervisor()
        # Root is usual in a container. The danger is pickled messages, and ours are JSON alone.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        app.worker_main(
            [
                "--quiet",
                "worker",
                "--loglevel",
                "WARNING",
                "--without-gossip",
                "--without-mingle",
                "--without-heartbeat",
                *(["--concurrency", str(options["runs"])] if options["runs"] else []),
            ]
        )
