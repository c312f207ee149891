from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.management.reporting import LowPriorityCommand
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.reports.archive import write_archive
from annotation.tables.writing import replacing


class Command(LowPriorityCommand, StudyCommand):
    help = "Write a study's replication archive: design, texts, answers and report."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--output", required=True, metavar="FILE", help="A zip file.")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        with replacing(Path(options["output"])) as file:
            write_archive(study, file)
        self.note(f"Wrote {options['output']}.")
