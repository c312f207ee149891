from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.pairs import plan_pairs
from annotation.management.study_settings import number
from annotation.management.topics import TopicImportCommand


class Command(TopicImportCommand):
    help = "Draft a study of ready-made pairs, or add them to one. Columns: claim, left, right."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="Created if it is new.")
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument(
            "--annotators", default=0, **number("annotator_count", "of a draft, or new ones", low=0)
        )
        self.add_update(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        where = options["study"], options["topic"], options["annotators"]
        file = self.read(options["file"]), options["file"]
        how = self.read_options(options), options["update"]
        result = self.store(lambda: plan_pairs(*file, *where, None, *how), options)
        self.report(result)
