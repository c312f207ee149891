from typing import Any

from annotation.annotator_exports import REVISION_COLUMNS, revision_rows
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.tables.commands import ExportCommand


class Command(StudyCommand, ExportCommand):
    help = "Export the answers that annotators went back and replaced."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        self.export(REVISION_COLUMNS, revision_rows(study), options["output"])
