from argparse import ArgumentParser
from typing import Any

from agents.kinds.simulation.launch import KIND, Design, launch_simulation
from agents.management.arguments import (
    add_parent_argument,
    chosen_parent,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from annotation.management.base import find


class Command(LaunchCommand):
    help = "Rate claims alone, beside vanilla texts and beside refined ones. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_parent_argument(parser)
        parser.add_argument("--panel", metavar="NAME", help="default: the refinement's personas")
        parser.add_argument("--claim", action="append", default=[], help="default: all its claims")
        parser.add_argument(
            "--texts-each", type=int, default=Design.texts_each, help="from each prompt"
        )
        parser.add_argument(
            "--max-characters", type=int, default=Design.max_characters, help="of a vanilla text"
        )
        parser.add_argument(
            "--question",
            action="append",
            default=[],
            metavar="KPI=WORDING",
            help="what raters are asked about a claim",
        )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        parent, name = chosen_parent(options), options["panel"]
        design = Design(
            find(parent.topic.panels.all(), "name", name) if name else None,
            [find(parent.topic.claims.all(), "key", key) for key in options["claim"]],
            options["texts_each"],
            options["max_characters"],
            dict(choice.partition("=")[::2] for choice in options["question"]),
        )
        return launch_simulation(parent, setup, design)
