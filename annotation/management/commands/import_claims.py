from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.claims import import_claims
from annotation.management.files import ImportCommand


class Command(ImportCommand):
    help = "Add a file's claims to a topic. Columns: claim; id, correction, theme, set."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="Created if it is new.")

    def handle(self, *args: Any, **options: Any) -> None:
        self.report(import_claims(self.read(options["file"]), options["file"], options["topic"]))
