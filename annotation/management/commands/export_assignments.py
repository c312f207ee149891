from typing import Any

from django.core.management.base import CommandParser

from annotation.exports import ASSIGNMENT_COLUMNS, assignment_rows
from annotation.management.base import find
from annotation.models import Study
from annotation.tables.commands import ExportCommand


class Command(ExportCommand):
    help = "Export who is shown which pair, one row an annotator and pair."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The study's short name.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        self.export(ASSIGNMENT_COLUMNS, assignment_rows(study), options["output"])
