"""The files of a study's stored report, by name."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from analysis.document import Caution, Document
from analysis.phrases import listed
from annotation.models import Study
from annotation.reports.drawing import figures_put_off
from annotation.reports.files import FIGURE_FORMATS, document_file
from annotation.reports.kept_files.orders import Note, unnoted
from annotation.reports.store import Stored
from annotation.reports.study_report import report_json


def download(study: Study, stored: Stored, name: str, note: Note = unnoted) -> bytes | None:
    """None if the report has no such file."""
    if not stored.stamp.complete:
        stored = _marked_incomplete(stored)
    if name == "report.json":
        return _json(study, stored).encode()
    if name == "methods.txt":
        return _methods(stored).encode()
    document = stored.document
    # A stored figure is only an <svg> element, and cannot draw itself as a file.
    if document is None or name.endswith(("zip", *FIGURE_FORMATS)):
        with figures_put_off():
            document = stored.context.document(stored.report)
    return document_file(
        name,
        str(study),
        _dated(document, stored),
        rehearsal=stored.context.description.rehearsal,
        simulated=stored.context.description.simulated,
        extras={"report.json": _json(study, stored)} if name == "report.zip" else None,
        note=note,
    )


def as_of(stored: Stored) -> str:
    return f"{datetime.fromtimestamp(stored.stamp.as_of, UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


def _marked_incomplete(stored: Stored) -> Stored:
    report = stored.report
    lacking = [key for key in report.settings.sections if key not in report.tables]
    line = Caution(f"This report is incomplete. It lacks these sections: {listed(lacking)}.")
    return replace(stored, report=replace(report, warnings=(line, *report.warnings)), document=None)


def _dated(document: Document, stored: Stored) -> Document:
    """A file outlives its data, so it says which data it shows."""
    *sections, last = document.sections
    line = f"Data as of {as_of(stored)}, version {stored.stamp.version}."
    return replace(
        document, sections=(*sections, replace(last, paragraphs=(*last.paragraphs, line)))
    )


def _json(study: Study, stored: Stored) -> str:
    content = report_json(study, stored.report)
    return json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _methods(stored: Stored) -> str:
    return stored.context.methods(stored.report) + "\n"
