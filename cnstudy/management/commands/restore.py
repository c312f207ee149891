from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import DomainCommand
from cnstudy.backups.restoring import restore_backup


class Command(DomainCommand):
    help = "Load a backup into this database, which may be of another kind than the backup's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")
        parser.add_argument("--replace", action="store_true", help="delete all that is here")

    def prepare_database(self) -> None:
        """The backup says which tables there must be."""

    def handle(self, *args: Any, **options: Any) -> None:
        rows = restore_backup(Path(options["file"]), options["replace"])
        self.note(f"Restored {rows:,} rows. Restart cnstudy, so that it reads the secret key.")
        self.note("Passwords, members, tokens and links are as they were. Revoke any again.")
