from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from annotation.exports.annotators import annotator_columns, annotator_rows
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


class Command(StudyCommand, ExportCommand):
    help = "Export each annotator's progress, quality figures and consent."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--prolific-ids", action="store_true", help="add them, for payment")
        parser.add_argument(
            "--background",
            action=BooleanOptionalAction,
            help="their background answers; default: only in a study of pairs",
        )

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        columns = annotator_columns(study, options["prolific_ids"], options["background"])
        self.export(columns, annotator_rows(study, columns), options["output"])
        if options["background"] is None and columns != annotator_columns(
            study, options["prolific_ids"], background=False
        ):
            self.note(
                "This holds their background answers, which can identify people. --no-background "
                "leaves them out, and --background keeps them without this note."
            )
