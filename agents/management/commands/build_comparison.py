from argparse import ArgumentParser
from typing import Any

from agents.kinds.forms import StudyDraftForm, described_study
from agents.kinds.simulation.study.comparison import draft_comparison
from agents.management.base import announce_study
from agents.management.flags import add_flags
from agents.models import Run
from annotation.limits import SEED
from annotation.management.base import DomainCommand, find


class Command(DomainCommand):
    help = "Draft a vanilla-against-refined study from a simulation's texts. It calls no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_flags(parser, StudyDraftForm)
        parser.add_argument("--seed", default=0, **SEED.argument())

    def handle(self, *args: Any, **options: Any) -> None:
        simulation = find(Run.objects.all(), "pk", options["from_run"])
        study = described_study(options, options["seed"])
        draft_comparison(simulation, study, options["approve"])
        announce_study(self, options, finished=True)
