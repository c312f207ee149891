from typing import Any

from django.core.management.base import CommandParser

from annotation.management.base import find
from annotation.management.studies import StudyCommand
from annotation.models import Study
from annotation.studies.invites import links_to_send
from annotation.studies.participants import invite_again


class Command(StudyCommand):
    help = "Give a draft's places to annotators of an earlier study, and print its links."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--from-study", required=True)
        parser.add_argument("--annotator", action="append", required=True)

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        earlier = find(study.topic.studies.all(), "slug", options["from_study"]).participants.all()
        invite_again(study, [find(earlier, "pseudonym", name) for name in options["annotator"]])
        self.print_links(links_to_send(study))
