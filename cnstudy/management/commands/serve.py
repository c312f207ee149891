import ipaddress
import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.db import connection

from annotation.limits import Limit
from annotation.management.base import DomainCommand
from annotation.studies.invites import remember_address, site_address
from cnstudy.admin.first_account import first_account_path
from cnstudy.models import User
from cnstudy.serving.supervisor import Supervisor, listen, local_host
from cnstudy.serving.web import sizes

PORT = Limit(0, 65_535)
# A worker's four runs, its sweep and a command or two.
OTHER_CONNECTIONS = 20


class Command(DomainCommand):
    help = "Migrate, then run the web server and a worker until Ctrl-C."
    upgrades_database = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", default=8000, **PORT.argument("0 takes any free port"))
        parser.add_argument("--no-worker", action="store_true", help="the web server alone")

    def handle(self, *args: Any, **options: Any) -> None:
        processes = sizes.processes()
        self.check_connections(processes * sizes.threads())
        listener = listen(options["host"], options["port"])
        bound, port = listener.getsockname()[:2]
        host = f"[{local_host(listener)}]" if ":" in bound else local_host(listener)
        os.environ["CNSTUDY_LISTEN_HOST"] = host
        remember_address(f"http://{host}:{port}")
        if not (settings.BASE_URL or ipaddress.ip_address(bound).is_loopback):
            self.note("Set CNSTUDY_BASE_URL to the address that people will use to reach this.")
        with Supervisor(listener, processes, not options["no_worker"]) as supervisor:
            lines = self.welcome()
            connection.close()
            if supervisor.wait_until_ready():
                self.stdout.write("\n".join([f"cnstudy is running at {site_address()}/", *lines]))
                self.stdout.flush()
                self.note(f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.")
                supervisor.wait_until_asked_to_stop()
            self.note("\nStopping once any model calls in flight are saved. Ctrl-C again to hurry.")

    def check_connections(self, threads: int) -> None:
        """Each thread keeps a connection to the database."""
        if connection.vendor != "postgresql":
            return
        with connection.cursor() as cursor:
            cursor.execute("SHOW max_connections")
            most = int(cursor.fetchone()[0])
        if threads + OTHER_CONNECTIONS > most:
            self.note(
                f"The web server's {threads} threads and a worker may need more than PostgreSQL's "
                f"{most} connections. Lower CNSTUDY_WEB_PROCESSES or CNSTUDY_WEB_THREADS, or raise "
                "max_connections."
            )

    def welcome(self) -> list[str]:
        if User.objects.exists():
            return []
        return [f"Create the first account: {site_address()}{first_account_path()}"]
