from typing import Any

from django.core.management.base import CommandParser

from annotation.management.base import find
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.changes import add_pairs
from annotation.studies.invites import links_to_send
from annotation.studies.opening import warnings_of_further_pairs


class Command(StudyCommand):
    help = "Draw more pairs for a pilot that has opened, and print the study's links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--pairs-per-claim", type=int, required=True, help="per annotator")
        parser.add_argument("--claim", action="append", help="default: the study's")
        parser.add_argument("--new-annotators", type=int, default=0, help="default: present ones")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        claims = [find(study.topic.claims.all(), "key", key) for key in options["claim"] or []]
        added = add_pairs(study, options["pairs_per_claim"], claims, options["new_annotators"])
        self.note(f"Pairs added: {added:,}.")
        for warning in warnings_of_further_pairs(claims or study.claims.all()):
            self.note(warning)
        self.print_links(links_to_send(study))
