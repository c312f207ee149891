from typing import Any

from annotation.exports.annotators import FEEDBACK_COLUMNS, feedback_rows
from annotation.exports.answers import require_table
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


class Command(StudyCommand, ExportCommand):
    help = "Export comments, flags and skips, one row an annotator and pair."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        require_table(study, "feedback")
        self.export(FEEDBACK_COLUMNS, feedback_rows(study), options["output"])
