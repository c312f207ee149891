from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.plan_document import plan_page
from annotation.tables.writing import replacing


class Command(StudyCommand):
    help = "Write a study's plan as a printable page: a draft's, or the one stored at opening."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--output", type=Path, help="a file, in place of standard output")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        page = plan_page(study)
        if options["output"] is None:
            self.stdout.write(page)
            return
        with replacing(options["output"]) as file:
            file.write(page.encode())
