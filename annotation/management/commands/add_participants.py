from typing import Any

from django.core.management.base import CommandParser

from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.scales.changes import AT_A_TIME, add_people


class Command(StudyCommand):
    help = "Open more places in an experiment or a rating study, and print the study's links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--more", required=True, **AT_A_TIME.argument("how many"))

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        add_people(study, options["more"])
        self.note(f"Places added: {options['more']:,}.")
        self.print_links(links_to_send(study))
