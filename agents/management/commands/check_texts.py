from argparse import ArgumentParser
from typing import Any

from agents.checks.form import add_check_arguments, chosen_checks
from agents.kinds.checks.job import KIND, STATUSES, launch_checks
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.base import find
from annotation.models import Topic


class Command(LaunchCommand):
    help = "Check texts' facts against their claims' sources, and print the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--topic", required=True, metavar="SLUG")
        parser.add_argument("--study", metavar="SLUG", help="only the texts in this study")
        parser.add_argument(
            "--status", action="append", choices=dict(STATUSES), help="default: pending"
        )
        add_check_arguments(parser)
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        study = find(topic.studies.all(), "slug", options["study"]) if options["study"] else None
        statuses = options["status"] or ["pending"]
        return launch_checks(topic, setup, chosen_checks(options), statuses, study)
