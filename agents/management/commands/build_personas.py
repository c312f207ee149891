from argparse import ArgumentParser
from typing import Any

from agents.kinds.personas.launch import KIND, launch_building
from agents.kinds.personas.sampling import Sizes
from agents.management.arguments import (
    add_posts_arguments,
    chosen_posts,
)
from agents.management.base import LaunchCommand
from agents.models import Panel, Run
from agents.runs.launch import Setup


class Command(LaunchCommand):
    help = "Build a panel of personas from imported posts. Prints the run's id."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the new panel's")
        add_posts_arguments(parser)
        parser.add_argument(
            "--audience", choices=Panel.Audience.values, default=Panel.Audience.HOSTILE
        )
        for name, default in vars(Sizes()).items():
            about = "the most" if name == "personas" else "posts for each persona"
            parser.add_argument(
                f"--{name.replace('_', '-')}",
                type=int,
                default=default,
                metavar="N",
                help=f"{about}; default: {default}",
            )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        sizes = Sizes(**{name: options[name] for name in vars(Sizes())})
        posts = chosen_posts(options)
        return launch_building(posts, setup, options["name"], options["audience"], sizes)
