from typing import Any

from annotation.exports.annotators import REVISION_COLUMNS, revision_rows
from annotation.exports.answers import require_table
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


class Command(StudyCommand, ExportCommand):
    help = "Export the answers that annotators went back and replaced."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        require_table(study, "revisions")
        self.export(REVISION_COLUMNS, revision_rows(study), options["output"])
