from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from annotation.management.studies import StudyCommand
from annotation.management.study_settings import (
    SCALE_FLAGS,
    add_settings,
    apply_settings,
    flag_of,
    number,
)
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.life_cycle import save_settings
from annotation.studies.redrafting import REDESIGNED, redesign, settings_warnings
from annotation.studies.scales.warnings import draft_warnings


class Command(StudyCommand):
    help = "Change any study's settings, or a draft's design. It prints a draft's links."
    # A new design takes the place of one that is being allocated.
    waits = False

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--name")
        parser.add_argument("--compares", choices=[one.value for one in Study.ON_PAIRS])
        parser.add_argument("--ties", action=BooleanOptionalAction, help="offer “no preference”")
        parser.add_argument(
            "--annotators", "--participants", dest="annotator_count", **number("annotator_count")
        )
        parser.add_argument(
            "--pairs-per-claim", **number("pairs_per_claim", "per annotator; for a pilot")
        )
        parser.add_argument(
            "--claims-per-annotator",
            "--claims-per-participant",
            **number("claims_per_annotator", "0 lifts the limit", low=0),
        )
        parser.add_argument("--allocation", choices=Study.Allocation.values)
        parser.add_argument(
            "--judges-per-pair",
            **number("judges_per_pair", "1 is disjoint, and more shared", low=1),
        )
        for name, details in SCALE_FLAGS.items():
            parser.add_argument(flag_of(name), **details)
        add_settings(parser)

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        changes = {name: options[name] for name in REDESIGNED if options[name] is not None}
        if changes.get("claims_per_annotator") == 0:
            changes["claims_per_annotator"] = None
        if not changes:
            self.wait_for(study)
        has_settings = apply_settings(study, options, self.note)
        if options["name"] is not None:
            study.name, has_settings = options["name"].strip(), True
        if has_settings and not changes:
            save_settings(study)
        else:
            redesign(study, **changes)
        if study.status == Study.Status.DRAFT:
            self.print_links(links_to_send(study))
        else:
            self.note("The settings are saved.")
        of_design = draft_warnings(study) if changes and study.uses_scales else []
        for warning in settings_warnings(study) + of_design:
            self.note(warning)
