from argparse import ArgumentParser
from typing import Any

from agents.kinds.simulation.comparison import draft_comparison
from agents.management.arguments import (
    add_study_arguments,
    announce_study,
    chosen_parent,
    described_study,
)
from annotation.management.base import DomainCommand


class Command(DomainCommand):
    help = "Draft a vanilla-against-refined study from a simulation's texts. It calls no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_study_arguments(parser)
        parser.add_argument("--seed", type=int, default=0)

    def handle(self, *args: Any, **options: Any) -> None:
        draft_comparison(chosen_parent(options), described_study(options), options["approve"])
        announce_study(self, options, finished=True)
