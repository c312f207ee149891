from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from agents.models import Run
from agents.runs.reports.downloads import run_download
from agents.runs.reports.exports import export_table
from annotation.limits import ID
from annotation.management.base import find
from annotation.management.reporting import FILES, ReportCommand
from annotation.tables.writing import Rows, csv_lines, write_table


class Command(ReportCommand):
    help = "Write a run's state and results."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", **ID.argument())
        parser.add_argument("--table", metavar="NAME", help="one of its tables, as CSV")
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find(Run.objects.all(), "pk", options["id"])
        if options["table"]:
            self._write_table(*export_table(run, options["table"]), options["output"])
            return
        self.write(run_download(run, FILES[self.format_of(options)]), options["output"])

    def _write_table(self, columns: list[str], rows: Rows, output: Path | None) -> None:
        if output:
            write_table(columns, rows, output)
        else:
            for line in csv_lines(columns, rows):
                self.stdout.write(line, ending="")
