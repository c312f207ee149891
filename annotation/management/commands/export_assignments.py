from typing import Any

from annotation.exports.answers import require_table
from annotation.exports.rows import ASSIGNMENT_COLUMNS, assignment_rows
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


class Command(StudyCommand, ExportCommand):
    help = "Export who is shown which pair, one row an annotator and pair."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        require_table(study, "assignments")
        self.export(ASSIGNMENT_COLUMNS, assignment_rows(study), options["output"])
