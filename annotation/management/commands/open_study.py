from argparse import ArgumentParser
from typing import Any

from annotation.invites import invite_url
from annotation.management.base import DomainCommand, find
from annotation.models import Study
from annotation.studies import open_study


class Command(DomainCommand):
    help = "Open a study, if it is not open yet, and print one invite link a line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")

    def handle(self, *args: Any, **options: Any) -> None:
        study = find(Study.objects.all(), "slug", options["slug"])
        open_study(study)
        for participant in study.participants.all():
            self.stdout.write(invite_url(participant))
