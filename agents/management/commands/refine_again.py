from argparse import ArgumentParser
from typing import Any

from agents.kinds.refinement.rounds.form import RoundForm
from agents.kinds.refinement.rounds.launch import next_seed
from agents.management.base import FormCommand
from agents.models import Run
from annotation.management.base import find


class Command(FormCommand):
    help = "Refine a run's best prompts with people's feedback, and draft the next study."
    form = RoundForm

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.set_defaults(seed=None)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["seed"] is None:
            options["seed"] = next_seed(find(Run.objects.all(), "pk", options["from_run"]))
        super().handle(*args, **options)
