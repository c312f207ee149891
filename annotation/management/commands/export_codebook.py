from typing import Any

from annotation.exports.codebook import COLUMNS, codebook_rows
from annotation.management.files import ExportCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study


class Command(StudyCommand, ExportCommand):
    help = "Export what each column of a study's exports holds."

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        self.export(COLUMNS, codebook_rows(study), options["output"])
