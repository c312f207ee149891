from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.management.base import find
from annotation.management.studies import StudyCommand
from annotation.management.study_settings import number
from annotation.models import Study
from annotation.studies.changes import add_judges, add_meetings, add_pairs, require_takes_pairs
from annotation.studies.invites import links_to_send
from annotation.studies.opening import warnings_of_further_pairs


class Command(StudyCommand):
    help = "Draw more pairs for a study that has opened, and print the study's links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--pairs-per-claim", **number("pairs_per_claim", "per annotator; for a pilot")
        )
        parser.add_argument("--condition", action="append", help="a system that joins the others")
        parser.add_argument(
            "--more-judges",
            **number("annotator_count", "give each pair of systems to this many new annotators"),
        )
        parser.add_argument("--claim", action="append", help="default: the study's")
        parser.add_argument(
            "--new-annotators",
            default=0,
            **number("annotator_count", "default: present ones", low=0),
        )

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        if study.uses_scales:
            require_takes_pairs(study)
        claims = [find(study.topic.claims.all(), "key", key) for key in options["claim"] or []]
        conditions, new = options["condition"] or [], options["new_annotators"]
        pairs, more = options["pairs_per_claim"], options["more_judges"]
        if more is not None:
            if claims or conditions or pairs is not None:
                raise InputError("--more-judges adds no pairs, so it takes only --new-annotators.")
            self.note(f"Pairs given to more annotators: {add_judges(study, more, new):,}.")
        elif pairs is None and (conditions or study.kind == Study.Kind.SYSTEMS):
            self.note(f"Pairs added: {add_meetings(study, claims, conditions, new):,}.")
        elif pairs is None or conditions:
            raise InputError("A pilot takes --pairs-per-claim, and systems take --condition.")
        else:
            self.note(f"Pairs added: {add_pairs(study, pairs, claims, new):,}.")
        for warning in warnings_of_further_pairs(claims or study.claims.all()):
            self.note(warning)
        self.print_links(links_to_send(study))
