"""What the import and export commands share: files named on the command line."""

import io
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from annotation.errors import InputError
from annotation.exports.rows import Row
from annotation.management.base import DomainCommand
from annotation.tables.limits import MAX_FILE_BYTES
from annotation.tables.writing import Rows, csv_lines, write_table


class ImportCommand(DomainCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="A CSV, TSV, xlsx, JSON or JSON Lines file.")

    def report(self, result: Any) -> None:
        for warning in result.warnings:
            self.note(f"Warning: {warning}")
        self.stdout.write(result.summary())

    def read(self, name: str) -> bytes:
        try:
            with Path(name).open("rb") as file:
                # One byte past the limit is enough for the reader to refuse it.
                return file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error


class ExportCommand(DomainCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--output",
            metavar="FILE",
            help="A .csv, .xlsx or .jsonl file. Without it, CSV goes to standard output.",
        )

    def export(self, columns: Sequence[str], rows: Generator[Row], output: str | None) -> None:
        # When `head` stops reading, the rows' cursor must close before the database does.
        with closing(rows):
            if output is None:
                self._print_csv(columns, rows)
            else:
                write_table(columns, rows, output)
                self.note(f"Wrote {output}.")

    def _print_csv(self, columns: Sequence[str], rows: Rows) -> None:
        stream = self.stdout._out
        if isinstance(stream, io.TextIOWrapper):
            # The locale's encoding may lack a text's letters, and Windows would double line ends.
            stream.reconfigure(encoding="utf-8", newline="")
        try:
            for line in csv_lines(columns, rows):
                self.stdout.write(line, ending="")
            self.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"Cannot write the export: {error.strerror or error}.") from error
