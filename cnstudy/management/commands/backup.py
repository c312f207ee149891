from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.management.base import DomainCommand
from cnstudy.backups.writing import write_backup


class Command(DomainCommand):
    help = "Write the whole lab to one zip file. cnstudy can keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file")

    def prepare_database(self) -> None:
        """It is backed up as it is, so that a backup can precede an upgrade."""

    def handle(self, *args: Any, **options: Any) -> None:
        rows = write_backup(Path(options["file"]))
        self.note(f"Wrote {rows:,} rows to {options['file']}. It holds links and the secret key.")
