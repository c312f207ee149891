from argparse import ArgumentParser
from typing import Any

from agents.kinds.calibration.launch import DEFAULT_PAIRS, KIND, launch_calibration
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.base import find
from annotation.models import Study


class Command(LaunchCommand):
    help = "Have a panel judge the pairs of a human study, in both orders. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--panel", metavar="NAME", help="default: the topic's first")
        parser.add_argument(
            "--max-pairs",
            type=int,
            default=DEFAULT_PAIRS,
            metavar="N",
            help="the size of the sample (default: %(default)s)",
        )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        study = find(Study.objects.all(), "slug", options["study"])
        panels, name = study.topic.panels.all(), options["panel"]
        panel = find(panels, "name", name) if name else panels.first()
        return launch_calibration(study, panel, setup, options["max_pairs"])
