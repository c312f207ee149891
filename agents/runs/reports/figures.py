"""A run's figures, kept in the data folder under a hash of what they show, so none goes stale."""

import secrets
from collections.abc import Callable
from pathlib import Path

from django.conf import settings

from agents.models import Run
from agents.runs.reports.document import run_document
from agents.runs.reports.report import Report
from analysis.document import Document
from analysis.rendering.figure_sources import figures_from
from annotation.reports.version import code_version


def page_document(run: Run, report: Report) -> Document:
    """For a page only: a kept figure cannot draw itself again as a PDF."""
    folder = Path(settings.DATA_DIR) / "reports" / f"run-{run.pk}"
    folder.mkdir(parents=True, exist_ok=True)
    used = set()

    def kept(key: str, draw: Callable[[], str]) -> str:
        used.add(file := folder / f"{code_version()}-{key}.svg")
        try:
            return file.read_text("utf-8")
        except FileNotFoundError:
            svg = draw()
        draft = folder / f"{secrets.token_hex(8)}.part"
        try:
            draft.write_text(svg, "utf-8")
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
        return svg

    with figures_from(kept):
        document = run_document(run, report)
    for outdated in set(folder.glob("*.svg")) - used:
        outdated.unlink(missing_ok=True)
    return document
