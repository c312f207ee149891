from typing import Any

from django.core.management.base import CommandParser

from annotation.imports.scales import plan_responses
from annotation.management.answers import ScaleImportCommand


class Command(ScaleImportCommand):
    help = "Make a closed experiment of a file with participant, claim, condition, after."
    prefixes = ("covariate", "background")

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--covariate",
            action="append",
            metavar="COLUMN",
            help="A column to adjust for, measured before the replies. Repeatable.",
        )
        parser.add_argument(
            "--control",
            default="",
            metavar="NAME",
            help="The file's name for the control. Default: control.",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        self.import_with(plan_responses, options, "control")
