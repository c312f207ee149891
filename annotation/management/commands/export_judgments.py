from typing import Any

from django.core.management.base import CommandParser

from annotation.exports.rows import JUDGMENT_COLUMNS, judgment_rows
from annotation.management.base import find
from annotation.management.files import ExportCommand
from annotation.models import Study


class Command(ExportCommand):
    help = "Export a study's judgments, one row a choice."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="The study's short name.")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        self.export(JUDGMENT_COLUMNS, judgment_rows(study), options["output"])
