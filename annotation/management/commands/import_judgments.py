from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.judgments import plan_judgments
from annotation.management.topics import TopicImportCommand


class Command(TopicImportCommand):
    help = "Make a closed study of a file with annotator, claim, left, right, kpi, left_chosen."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--study", required=True, metavar="SLUG", help="The new study's name.")
        parser.add_argument(
            "--topic", metavar="SLUG", help="An existing topic. By default the study gets its own."
        )

    def handle(self, *args: Any, **options: Any) -> None:
        file, how = (self.read(options["file"]), options["file"]), self.read_options(options)
        where = options["study"], options["topic"]
        result = self.store(lambda: plan_judgments(*file, *where, options=how), options)
        ties = f" Ties: {result.ties}." if result.ties else ""
        self.report(
            result,
            f"Study {result.study.slug} in topic {result.study.topic.slug}: "
            f"judgments added {result.added}, unchanged {result.unchanged}.{ties}",
        )
