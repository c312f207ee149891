import json
from typing import Any

from django.core.management.base import CommandParser

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.life_cycle import DESIGN, SETTINGS

SHOWN = [*SETTINGS, "phrases", *DESIGN]


class Command(StudyCommand):
    help = "Print a study's settings and design as JSON, under the API's names."
    waits = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "setting",
            nargs="?",
            choices=SHOWN,
            metavar="SETTING",
            help="print only this one, such as consent_text, in a form that edit_study reads",
        )

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        values = {name: getattr(study, name) for name in SHOWN} | {"phrases": study.own_phrases}
        shown = values[options["setting"]] if options["setting"] else values
        if isinstance(shown, dict | list | bool):
            shown = json.dumps(shown, ensure_ascii=False, indent=2, default=str)
        self.use_utf8()
        self.stdout.write("" if shown is None else str(shown))
