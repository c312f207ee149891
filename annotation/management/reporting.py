"""What `report` and `run_report` share."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.document import Document
from annotation.errors import InputError
from annotation.management.base import DomainCommand
from annotation.reports.files import standalone_html


class ReportCommand(DomainCommand):
    formats = ["json", "html"]

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--format", choices=self.formats, help="default: by --output, or json")
        parser.add_argument("--output", type=Path, help="a file, in place of standard output")

    def wants_html(self, options: dict[str, Any]) -> bool:
        if options["format"] or not options["output"]:
            return options["format"] == "html"
        return Path(options["output"]).suffix.lower() in (".html", ".htm")

    def write_json(self, report: dict[str, Any], output: Path | None) -> None:
        self._write(json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False), output)

    def write_html(self, title: str, document: Document, output: Path | None) -> None:
        self._write(standalone_html(title, document), output)

    def write_file(self, content: bytes, output: Path) -> None:
        try:
            output.write_bytes(content)
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error

    def _write(self, content: str, output: Path | None) -> None:
        if output is None:
            self.stdout.write(content)
        else:
            self.write_file(f"{content}\n".encode(), output)
