from argparse import ArgumentParser
from typing import Any

from agents.kinds.refinement.follow_up.by_source import TEXTS_PER_PROMPT, launch_validation
from agents.management.arguments import (
    add_study_arguments,
    announce_study,
    chosen_parent,
    described_study,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup


class Command(LaunchCommand):
    help = "Draft the by-source validation study of a finished refinement."
    kind = Run.Kind.VALIDATION

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_study_arguments(parser)
        parser.add_argument(
            "--texts-each", type=int, default=TEXTS_PER_PROMPT, help="from each prompt"
        )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        parent, study = chosen_parent(options), described_study(options)
        return launch_validation(parent, setup, study, options["approve"], options["texts_each"])

    def started(self, run: Run, options: dict[str, Any]) -> None:
        announce_study(self, options, options["foreground"])
