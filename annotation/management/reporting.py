"""What `report` and `run_report` share."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from analysis.document import Document
from annotation.errors import InputError
from annotation.management.base import DomainCommand


class ReportCommand(DomainCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--format", choices=["json", "html"], help="default: by --output, or json"
        )
        parser.add_argument("--output", type=Path, help="a file, in place of standard output")

    def wants_html(self, options: dict[str, Any]) -> bool:
        if options["format"] or not options["output"]:
            return options["format"] == "html"
        return Path(options["output"]).suffix.lower() in (".html", ".htm")

    def write_json(self, report: dict[str, Any], output: Path | None) -> None:
        self._write(json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False), output)

    def write_html(self, title: str, document: Document, output: Path | None) -> None:
        style = (settings.ASSETS_DIR / "static/cnstudy/pages.css").read_text()
        context = {"title": title, "document": document, "style": style}
        self._write(render_to_string("reports/standalone.html", context), output)

    def _write(self, content: str, output: Path | None) -> None:
        if output is None:
            self.stdout.write(content)
            return
        try:
            output.write_text(content + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(f"Cannot write {output}: {error.strerror}.") from error
