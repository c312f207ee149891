from argparse import ArgumentParser
from typing import Any

from agents.models import ModelProfile, Run
from agents.refinement.validation import create_validation
from agents.runs.commands import RunCommand
from annotation.invites import invite_url
from annotation.management.base import find
from annotation.models import Study


class Command(RunCommand):
    help = "Draft the by-source validation study of a finished refinement."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--from-run", type=int, required=True, metavar="ID")
        parser.add_argument("--model", required=True, metavar="NAME")
        parser.add_argument("--annotators", type=int, required=True)
        parser.add_argument(
            "--allocation", choices=Study.Allocation.values, default=Study.Allocation.OVERLAP
        )
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--approve", action="store_true", help="accept the texts unread, and open the study"
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        parent = find(Run.objects.all(), "pk", options["from_run"])
        profile = find(ModelProfile.objects.all(), "name", options["model"])
        study = Study(
            slug=options["slug"],
            name=options["slug"],
            annotator_count=options["annotators"],
            allocation=options["allocation"],
            seed=options["seed"],
        )
        self.start(
            lambda: create_validation(parent, profile, study, options["approve"]),
            options["foreground"],
        )
        if not options["approve"]:
            self.note("Once the texts are written, review them on the study's page in the admin.")
        elif not options["foreground"]:
            self.note(f"When the run is done, get the links with: cnstudy open_study {study.slug}")
        else:
            for participant in study.participants.all():
                self.stdout.write(invite_url(participant))
