from typing import Any

from django.core.management.base import CommandParser

from agents.library.export import left_out, library_columns, library_rows
from annotation.management.base import find
from annotation.management.files import ExportCommand
from annotation.models import Topic


class Command(ExportCommand):
    help = "Export a topic's approved replies, ranked by people's judgments, with their provenance."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        self.export(library_columns(topic), library_rows(topic), options["output"])
        for reason, number in left_out(topic).items():
            self.note(f"Judgments that do not count: {number:,} {reason}.")
