from argparse import ArgumentParser
from typing import Any

from agents.management.base import FormCommand
from agents.runs.forms import LaunchForm
from agents.runs.jobs import JOBS


class Command(FormCommand):
    help = "Start a run of any kind, and print its id. For a kind's options: launch KIND --help"

    def add_arguments(self, parser: ArgumentParser) -> None:
        kinds = parser.add_subparsers(dest="run_kind", metavar="KIND", required=True)
        for kind, form in _forms().items():
            self.form = form
            super().add_arguments(
                kinds.add_parser(kind, help=JOBS[kind].label, description=form.intro)
            )

    def handle(self, *args: Any, **options: Any) -> None:
        self.form = _forms()[options["run_kind"]]
        super().handle(*args, **options)


def _forms() -> dict[str, type[LaunchForm]]:
    return {kind: job.form for kind, job in JOBS.items() if job.form}
