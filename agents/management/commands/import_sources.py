from typing import Any

from django.core.management.base import CommandParser

from agents.material.source_import import import_sources
from annotation.management.base import find
from annotation.management.files import ImportCommand
from annotation.models import Topic


class Command(ImportCommand):
    help = "Attach a file's source passages to a topic's claims. Columns: claim, title, passage."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        file = self.read(options["file"]), options["file"]
        self.report(import_sources(*file, topic, self.read_options(options)))
