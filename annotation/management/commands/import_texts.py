from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.texts import plan_texts
from annotation.management.topics import TopicImportCommand


class Command(TopicImportCommand):
    help = "Add a file's texts to a topic. Columns: claim, text; id, technique, style, condition."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--topic", required=True, metavar="SLUG", help="Created if it is new.")
        parser.add_argument(
            "--system",
            action="append",
            metavar="HEADER",
            help="A column of one system's texts, whose header is their condition. Repeatable.",
        )
        self.add_update(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        file = self.read(options["file"]), options["file"]
        how = self.read_options(options), options["update"]
        result = self.store(lambda: plan_texts(*file, options["topic"], None, *how), options)
        self.report(
            result,
            f"Topic {result.topic.slug}: texts added {result.added}, "
            f"unchanged {result.unchanged}; claims added {result.claims_added}."
            f"{result.updates.summary()}",
        )
        if result.systems > 1:
            self.note(
                f"To compare the {result.systems} systems: cnstudy create_study NAME "
                f"--topic {result.topic.slug} --annotators N --compare-conditions"
            )
