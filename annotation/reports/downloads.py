"""The files of a study's stored report, by name."""

import json
from dataclasses import replace
from datetime import UTC, datetime

from analysis.document import Document, Figure, Table
from analysis.presentation.methods import methods_paragraph
from annotation.models import Study
from annotation.reports.files import (
    FIGURE_FORMATS,
    TABLE_FORMATS,
    archive,
    figure_files,
    section_items,
    standalone_html,
    table_file,
)
from annotation.reports.store import Stored
from annotation.reports.study_report import report_json


def download(study: Study, stored: Stored, name: str) -> bytes | None:
    """None if the report has no such file."""
    rehearsal = stored.context.description.rehearsal
    simulated = stored.context.description.simulated
    if name == "report.json":
        return _json(study, stored).encode()
    if name == "methods.txt":
        return _methods(stored).encode()
    if name == "report.zip":
        extras = {"report.json": _json(study, stored), "methods.txt": _methods(stored)}
        fresh = _dated(stored.context.document(stored.report), stored)
        return archive(str(study), fresh, rehearsal, extras, simulated)
    document = stored.document or stored.context.document(stored.report)
    if name == "report.html":
        return standalone_html(str(study), _dated(document, stored)).encode()
    stem, _, ending = name.rpartition(".")
    for section in document.sections:
        item = section_items(section).get(stem)
        if isinstance(item, Table) and ending in TABLE_FORMATS:
            return table_file(item, ending, rehearsal, simulated)
        if isinstance(item, Figure) and ending in FIGURE_FORMATS:
            from analysis.presentation.assemble import write_sections

            others = {other.key for other in document.sections} - {section.key}
            redrawn = write_sections(stored.report, stored.context.labels(), skip=others)
            figure = redrawn[section.key].section.figures[section.figures.index(item)]
            return figure_files(figure, [ending], rehearsal, simulated)[ending]
    return None


def as_of(stored: Stored) -> str:
    return f"{datetime.fromtimestamp(stored.stamp.as_of, UTC):%d %b %Y, %H:%M} UTC".lstrip("0")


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
    return methods_paragraph(stored.context.description, stored.report) + "\n"
