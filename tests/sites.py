"""Real installations that are quick to set up and to look into."""

from concurrent.futures import ThreadPoolExecutor

import dj_database_url
from django.db import connections
from django.db.utils import ConnectionHandler
from django.test import override_settings

from tests.databases import copy_migrated
from tests.factories import command
from tests.running import Site


class ReadySite(Site):
    """On SQLite it starts out migrated. The fixture `new_site` makes one."""

    def __init__(self, folder, blocker, **environment):
        # A second web process would cost every test its start.
        super().__init__(folder, **{"CNSTUDY_WEB_PROCESSES": "1"} | environment)
        self._blocker = blocker
        self._url = environment.get("DATABASE_URL", f"sqlite:///{self.sqlite_file}")
        if "DATABASE_URL" not in environment:
            copy_migrated(self.sqlite_file)

    def command(self, *arguments):
        """What a command prints, run on the site's data without the seconds of a new process.

        For setting up and for reading results. Only `run` reaches the site's queue.
        """
        with (
            self._blocker.unblock(),
            override_settings(DATA_DIR=self.sqlite_file.parent),
            # Each thread has its own connection, so this one can have the site's.
            ThreadPoolExecutor(1) as thread,
        ):
            return thread.submit(self._on_own_database, arguments).result()

    def _on_own_database(self, arguments):
        config = dj_database_url.parse(self._url)
        if config["ENGINE"].endswith("sqlite3"):
            config["OPTIONS"] = {"transaction_mode": "IMMEDIATE", "timeout": 30}
        connections["default"] = ConnectionHandler({"default": config})["default"]
        try:
            return command(*arguments)
        finally:
            connections.close_all()
