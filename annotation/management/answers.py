"""What the commands share that export a study's judgments, responses or ratings."""

from typing import Any, ClassVar

from django.core.management.base import CommandParser

from annotation.exports.answers import answer_columns, answer_rows, require_table
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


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
