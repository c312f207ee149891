"""What `report` and `run_report` share."""

import os
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotation.errors import InputError
from annotation.management.base import DomainCommand
from annotation.tables.writing import replacing
from annotation.worker.pools import LOW_PRIORITY

FILES = {
    "json": "report.json",
    "html": "report.html",
    "zip": "report.zip",
    "methods": "methods.txt",
}
_BY_ENDING = {".html": "html", ".htm": "html", ".zip": "zip"}


class LowPriorityCommand(DomainCommand):
    """It yields to judging, as the worker's reports do. A script that calls it is left as it is."""

    def run_from_argv(self, argv: list[str]) -> None:
        os.nice(LOW_PRIORITY)
        super().run_from_argv(argv)


class ReportCommand(LowPriorityCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=list(FILES), help="default: by --output, or json")
        parser.add_argument("--output", type=Path, help="a file, in place of standard output")

    def format_of(self, options: dict[str, Any]) -> str:
        ending = Path(options["output"] or "").suffix.lower()
        kind = options["format"] or _BY_ENDING.get(ending, "json")
        if kind == "zip" and options["output"] is None:
            raise InputError("A zip archive needs a file: add --output FILE.zip.")
        return kind

    def write(self, content: bytes | None, output: Path | None) -> None:
        assert content is not None, "Every report has each of FILES."
        if output is None:
            self.stdout.write(content.decode())
            return
        if output.is_file() or not output.exists():
            with replacing(output.resolve() if output.is_symlink() else output) as file:
                file.write(content)
            return
        try:
            # A pipe or a device, which must not be replaced.
            output.write_bytes(content)
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error
