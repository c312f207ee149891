from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.claims import plan_claims
from annotation.management.topics import TopicImportCommand


class Command(TopicImportCommand):
    help = "Add a file's claims to a topic. Columns: claim; id, correction, theme, set."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="Created if it is new.")
        self.add_update(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        file = self.read(options["file"]), options["file"]
        how = self.read_options(options), options["update"]
        result = self.store(lambda: plan_claims(*file, options["topic"], None, *how), options)
        self.report(result)
