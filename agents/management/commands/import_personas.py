from typing import Any

from django.core.management.base import CommandParser

from agents.material.persona_import import import_personas
from agents.models import Panel
from annotation.management.base import find
from annotation.management.files import ImportCommand
from annotation.models import Topic


class Command(ImportCommand):
    help = "Add a file's personas to a panel. Columns: pseudonym, summary, invented."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--panel", required=True, metavar="NAME", help="Created if it is new.")
        parser.add_argument("--audience", choices=Panel.Audience.values, default="")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        where = topic, options["panel"], options["audience"], self.read_options(options)
        self.report(import_personas(self.read(options["file"]), options["file"], *where))
