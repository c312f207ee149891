"""What the commands share that import or export a study's judgments, responses or ratings."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.core.management.base import CommandParser

from annotation.exports.answers import answer_columns, answer_rows, require_table
from annotation.imports.plans import Plan
from annotation.imports.scales import ScaleImport
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.management.topics import TopicImportCommand
from annotation.models import Scale, Study


class AnswerImportCommand(TopicImportCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--study", required=True, metavar="SLUG", help="The new study's name.")
        parser.add_argument(
            "--topic", metavar="SLUG", help="An existing topic. By default the study gets its own."
        )


class ScaleImportCommand(AnswerImportCommand):
    prefixes: tuple[str, ...] = ("background",)

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--aim",
            default="",
            choices=Scale.Aim.values,
            help="Which way a good reply moves the ratings. Default: not stated.",
        )
        parser.add_argument(
            "--labels",
            default="",
            metavar="LIST",
            help="For ratings that are words: all labels, from the lowest up. 'Poor; Fair; Good'",
        )
        parser.add_argument(
            "--background",
            action="append",
            metavar="COLUMN",
            help="A column of answers to a background question. Repeatable.",
        )

    def import_with(
        self, plan: Callable[..., Plan[ScaleImport]], options: dict[str, Any], *asks: str
    ) -> None:
        file, how = (self.read(options["file"]), options["file"]), self.read_options(options)
        where = options["study"], options["topic"]
        given = {name: options[name] for name in ("aim", "labels", *asks)}
        result = self.store(lambda: plan(*file, *where, options=how, **given), options)
        lead = f"Study {result.study.slug} in topic {result.topic.slug}."
        self.report(result, f"{lead} {result.summary()}")


class AnswerExportCommand(StudyCommand, ExportCommand):
    table: ClassVar[str]
    # An allocation changes no answer.
    waits = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--background",
            action="store_true",
            help="Add each person's background answers, which may identify them.",
        )

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        require_table(study, self.table)
        columns = answer_columns(study, options["background"])
        self.export(columns, answer_rows(study, columns), options["output"])
