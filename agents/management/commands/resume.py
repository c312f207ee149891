from argparse import ArgumentParser
from typing import Any

from agents.models import Run
from agents.runs import control
from agents.runs.commands import RunCommand
from annotation.management.base import find


class Command(RunCommand):
    help = "Continue a run, taking it over from any process that holds it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        if run.status == Run.Status.DONE:
            self.stdout.write(str(run.pk))
            self.note(f"{run} is done already.")
            return

        def queue_run() -> Run:
            for warning in control.resume(run):
                self.note(warning)
            return run

        self.start(queue_run, options["foreground"])
