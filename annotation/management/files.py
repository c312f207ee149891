"""What the import and export commands share: files named on the command line."""

import shlex
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from annotation.errors import InputError
from annotation.exports.rows import Row
from annotation.management.base import DomainCommand
from annotation.tables.columns.layout import ChoiceNeededError, ReadOptions
from annotation.tables.limits import MAX_FILE_BYTES
from annotation.tables.writing import Rows, csv_lines, write_table


class ImportCommand(DomainCommand):
    # Those of the layout's prefixes that the command has a flag for.
    prefixes: tuple[str, ...] = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="A CSV, TSV, xlsx, JSON or JSON Lines file.")
        parser.add_argument(
            "--column",
            action="append",
            metavar="NAME=HEADER",
            help="Read the file's HEADER as the column NAME. NAME= leaves it out. Repeatable.",
        )
        parser.add_argument(
            "--value",
            action="append",
            metavar="NAME=VALUE",
            help="One value for a column that the file lacks. Repeatable.",
        )
        parser.add_argument("--encoding", metavar="NAME", help="Such as cp1252. Default: detected.")
        parser.add_argument("--sheet", metavar="TITLE", help="The workbook's sheet to read.")

    def add_update(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--update",
            action="store_true",
            help="Read the file as a corrected copy, and correct what no opened study uses.",
        )

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if isinstance(error.__cause__, ChoiceNeededError):
                raise CommandError(f"{error}\nTry: {shlex.join(error.__cause__.flags)}") from error
            raise

    def read_options(self, options: dict[str, Any]) -> ReadOptions:
        return ReadOptions(
            columns=_by_name("--column", options["column"] or []),
            values=_by_name("--value", options["value"] or []),
            systems=tuple(options.get("system") or ()),
            prefixed={name: tuple(dict.fromkeys(options[name] or ())) for name in self.prefixes},
            encoding=options["encoding"] or "",
            sheet=options["sheet"] or "",
        )

    def report(self, result: Any, summary: str = "") -> None:
        for change in getattr(result, "updates", ()):
            if not change.refused:
                self.note(f"Corrected: {change}")
        for warning in result.warnings:
            self.note(f"Warning: {warning}")
        self.stdout.write(summary or result.summary())

    def read(self, name: str) -> bytes:
        return read_file(name, MAX_FILE_BYTES)


def read_file(name: str, limit: int) -> bytes:
    try:
        with Path(name).open("rb") as file:
            # One byte past the limit is enough for the reader to refuse it.
            return file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from error


def _by_name(flag: str, arguments: list[str]) -> dict[str, str]:
    given: dict[str, str] = {}
    for argument in arguments:
        name, equals, value = (part.strip() for part in argument.partition("="))
        if not equals or (flag == "--value" and not value):
            raise InputError(f"{flag} takes a name, = and more, as in {flag} claim=Myth.")
        if given.setdefault(name, value) != value:
            advice = " For a column of texts for each system, use --system." * (name == "text")
            raise InputError(f"{flag} names {name} twice.{advice}")
    return given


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
        self.use_utf8()
        try:
            for line in csv_lines(columns, rows):
                self.stdout.write(line, ending="")
            self.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"Cannot write the export: {error.strerror or error}.") from error
