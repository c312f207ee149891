from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.redrafting import REDESIGNED, redesign


class Command(StudyCommand):
    help = "Change a draft's design, such as that of imported pairs, and print its links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--compares", choices=Study.Compares.values)
        parser.add_argument("--ties", action=BooleanOptionalAction, help="offer “no preference”")
        parser.add_argument("--annotators", type=int, dest="annotator_count")
        parser.add_argument("--pairs-per-claim", type=int, help="per annotator; for a pilot")
        parser.add_argument("--claims-per-annotator", type=int, help="0 lifts the limit")
        parser.add_argument("--allocation", choices=Study.Allocation.values)
        parser.add_argument("--judges-per-pair", type=int, help="1 is disjoint, and more shared")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        changes = {name: options[name] for name in REDESIGNED if options[name] is not None}
        if changes.get("claims_per_annotator") == 0:
            changes["claims_per_annotator"] = None
        redesign(study, **changes)
        self.print_links(links_to_send(study))
