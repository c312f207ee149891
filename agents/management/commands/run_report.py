from argparse import ArgumentParser
from typing import Any

from agents.models import Run
from agents.report_document import run_document
from agents.reports import run_report
from annotation.management.base import find
from annotation.management.reporting import ReportCommand


class Command(ReportCommand):
    help = "Write a run's state and results."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", type=int)
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        report = run_report(run)
        if self.wants_html(options):
            self.write_html(str(run), run_document(run, report), options["output"])
        else:
            self.write_json(report, options["output"])
