from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.texts import import_texts
from annotation.management.files import ImportCommand


class Command(ImportCommand):
    help = "Add a file's texts to a topic. Columns: claim, text; id, technique, style, condition."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="Created if it is new.")

    def handle(self, *args: Any, **options: Any) -> None:
        result = import_texts(self.read(options["file"]), options["file"], options["topic"])
        for warning in result.warnings:
            self.note(f"Warning: {warning}")
        self.stdout.write(
            f"Topic {result.topic.slug}: texts added {result.added}, "
            f"unchanged {result.unchanged}; claims added {result.claims_added}."
        )
