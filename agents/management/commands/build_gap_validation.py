from argparse import ArgumentParser
from typing import Any

from agents.kinds.gap_validation.launch import KIND, launch_by_gap
from agents.management.arguments import (
    add_study_arguments,
    announce_study,
    chosen_parent,
    described_study,
)
from agents.management.base import LaunchCommand
from agents.models import Run
from agents.runs.launch import Setup
from analysis.design.gap_pairs import PAIRS_EACH


class Command(LaunchCommand):
    help = "Draft the by-gap validation study of a finished refinement. It calls no model."
    kind = KIND

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_study_arguments(parser)
        parser.add_argument(
            "--pairs-each", type=int, default=PAIRS_EACH, help="high and low, for each generator"
        )
        super().add_arguments(parser)

    def create(self, setup: Setup, options: dict[str, Any]) -> Run:
        parent, study = chosen_parent(options), described_study(options)
        return launch_by_gap(parent, setup, study, options["approve"], options["pairs_each"])

    def started(self, run: Run, options: dict[str, Any]) -> None:
        for design in run.inputs["designs"]:
            if design["reason"]:
                self.note(f"Claim {design['claim']}, {design['kpi']}: {design['reason']}.")
        announce_study(self, options, options["foreground"])
