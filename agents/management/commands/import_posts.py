from typing import Any

from django.core.management.base import CommandParser

from agents.material.posts.importing import add_posts
from annotation.imports.plans import Plan
from annotation.management.topics import TopicImportCommand


class Command(TopicImportCommand):
    help = "Import posts for claim extraction and personas. Handles become pseudonyms."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="created if it is new")
        parser.add_argument("--name", default="", help="default: Posts 1, Posts 2, ...")

    def handle(self, *args: Any, **options: Any) -> None:
        file, how = (self.read(options["file"]), options["file"]), self.read_options(options)
        slug, name = options["topic"], options["name"]
        self.report(self.store(lambda: add_posts(Plan.into(slug), *file, name, how), options))
