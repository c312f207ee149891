import json
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.life_cycle import DESIGN, SCALE_DESIGN, SETTINGS, design_fields
from annotation.studies.scales.scripted import described

SHOWN = [*SETTINGS, "phrases", *DESIGN, *SCALE_DESIGN, "arms", "texts", "scales"]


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
        names = [*SETTINGS, "phrases", *design_fields(study)]
        values = {name: getattr(study, name) for name in names} | {"phrases": study.own_phrases}
        values |= described(study)
        if options["setting"] and options["setting"] not in values:
            raise InputError(f"{options['setting']} does not apply to {study.kind_in_words}.")
        shown = values[options["setting"]] if options["setting"] else values
        if isinstance(shown, dict | list | bool):
            shown = json.dumps(shown, ensure_ascii=False, indent=2, default=str)
        self.use_utf8()
        self.stdout.write("" if shown is None else str(shown))
