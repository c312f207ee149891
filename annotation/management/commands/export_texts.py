from typing import Any

from django.core.management.base import CommandParser

from annotation.exports.rows import TEXT_COLUMNS, text_rows
from annotation.management.base import find
from annotation.management.files import ExportCommand
from annotation.models import Topic


class Command(ExportCommand):
    help = "Export a topic's texts, with their status and origin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        self.export(TEXT_COLUMNS, text_rows(topic), options["output"])
