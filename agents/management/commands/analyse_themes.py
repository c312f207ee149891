from argparse import ArgumentParser
from typing import Any

from agents.kinds.themes.job import KIND, TOP_SCORES, WINDOW, launch_analysis
from agents.management.arguments import (
    add_parent_argument,
    chosen_parent,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup


class Command(LaunchCommand):
    help = "Compare a refinement's curves, peaks and deltas by theme. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_parent_argument(parser)
        parser.add_argument("--top", type=int, default=TOP_SCORES, help="scores in a peak")
        parser.add_argument("--window", type=int, default=WINDOW, help="iterations in a delta")
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        return launch_analysis(chosen_parent(options), setup, options["top"], options["window"])
