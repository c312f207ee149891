"""A report's document as files: one HTML page, each figure and table, or all in an archive."""

import io
import mimetypes
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

from django.conf import settings
from django.http import HttpResponse
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header

from analysis.document import Document, Figure, Section, Table
from analysis.presentation.released_tables import REARRANGED, released_tables
from analysis.rendering.latex import latex_table
from annotation.errors import InputError
from annotation.reports.drawing import drawn_document, drawn_figure
from annotation.reports.kept_files.orders import Note, unnoted
from annotation.tables.writing import WRITERS

FIGURE_FORMATS = ("svg", "pdf", "png")
TABLE_FORMATS = ("csv", "xlsx", "tex")
ARCHIVED_TABLE_FORMATS = ("csv", "tex")
# A figure or table travels without the report around it, so each carries this itself.
REHEARSAL_STAMP = "Rehearsal, not a result."
SIMULATED_STAMP = "Simulated judgments, not people's."
NO_SUCH_FILE = "The report has no such file."


def document_file(
    name: str,
    title: str,
    document: Document,
    *,
    rehearsal: bool = False,
    simulated: bool = False,
    extras: Mapping[str, str] | None = None,
    note: Note = unnoted,
) -> bytes | None:
    """None if it has no such file. `extras` are further files by name, which the zip holds too.

    Write the document inside `figures_put_off`, and only the figures of this file are drawn.
    """
    methods = {"methods.txt": f"{document.methods}\n"} if document.methods else {}
    texts = {**methods, **(extras or {})}
    if name in texts:
        return texts[name].encode()
    if name == "report.html":
        return standalone_html(title, document).encode()
    if name == "report.zip":
        return archive(title, document, rehearsal, texts, simulated, note)
    stem, _, ending = name.rpartition(".")
    item = document_items(document).get(stem)
    if isinstance(item, Table) and ending in TABLE_FORMATS:
        return table_file(item, ending, rehearsal, simulated)
    if isinstance(item, Figure) and ending in FIGURE_FORMATS:
        return figure_files(drawn_figure(item), [ending], rehearsal, simulated)[ending]
    return None


def write_content(file: BinaryIO, content: bytes | None) -> None:
    if content is None:
        raise InputError(NO_SUCH_FILE)
    file.write(content)


def content_type(filename: str) -> str:
    kind = mimetypes.guess_type(filename)[0] or "text/plain"
    return kind + "; charset=utf-8" * kind.startswith("text/")


def file_response(filename: str, content: bytes) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename) or ""}
    return HttpResponse(content, content_type=content_type(filename), headers=headers)


def standalone_html(title: str, document: Document) -> str:
    """Needs no other file, and runs no script."""
    sheets = (settings.ASSETS_DIR / "static/cnstudy" / name for name in ("pages.css", "report.css"))
    context = {
        "title": title,
        "document": drawn_document(document),
        "style": "".join(s.read_text() for s in sheets),
    }
    return render_to_string("reports/standalone.html", context)


def figure_files(
    figure: Figure, formats: Sequence[str], rehearsal: bool = False, simulated: bool = False
) -> dict[str, bytes]:
    """By format. The figure must be freshly drawn: a stored copy holds only its SVG."""
    from analysis.rendering.svg import Drawing

    if not isinstance(figure.svg, Drawing):
        raise TypeError("Only a figure from analysis.rendering.svg.render can be exported.")
    return figure.svg.exports(formats, _stamp(rehearsal, simulated))


def table_file(
    table: Table, file_format: str, rehearsal: bool = False, simulated: bool = False
) -> bytes:
    """CSV and xlsx hold the unrounded numbers, and LaTeX the table as it is shown."""
    if file_format == "tex":
        return latex_table(table, _stamp(rehearsal, simulated)).encode()
    labels = ["Rehearsal"] * rehearsal + ["Simulated"] * simulated
    titles = [column.title for column in table.columns] + labels
    columns = [
        title if title not in titles[:index] else f"{title} ({index + 1})"
        for index, title in enumerate(titles)
    ]
    cells = ([*row, *[1] * len(labels)] for row in table.values or table.rows)
    rows = (dict(zip(columns, row, strict=True)) for row in cells)
    file = io.BytesIO()
    WRITERS[f".{file_format}"](columns, rows, file)
    return file.getvalue()


def section_items(section: Section) -> dict[str, Figure | Table]:
    """By the name of their files, without the ending. The template numbers figures alike."""
    tables = f"{section.key}-v2" if section.key in REARRANGED else section.key
    return {
        **{f"{section.key}-figure-{n}": figure for n, figure in enumerate(section.figures, 1)},
        **{f"{tables}-table-{n}": table for n, table in enumerate(section.tables, 1)},
    }


def document_items(document: Document) -> dict[str, Figure | Table]:
    figures = enumerate((answer.figure for answer in document.answers), 1)
    items: dict[str, Figure | Table] = {f"summary-figure-{n}": f for n, f in figures if f}
    for section in document.sections:
        items |= section_items(section)
    return items | released_tables(document)


def archive(
    title: str,
    document: Document,
    rehearsal: bool = False,
    extras: dict[str, str] | None = None,
    simulated: bool = False,
    note: Note = unnoted,
) -> bytes:
    """A zip of the page, every figure and table in each format, and `extras` by file name."""
    note(0, 1, "Drawing the report")
    document, labels = drawn_document(document), (rehearsal, simulated)
    items = document_items(document)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("report.html", standalone_html(title, document))
        files.writestr("contents.txt", "\n".join(_contents(title, document)) + "\n")
        for name, content in (extras or {}).items():
            files.writestr(name, content)
        for done, (stem, item) in enumerate(items.items()):
            note(done, len(items), "Writing figures and tables")
            if isinstance(item, Figure):
                for ending, drawn in figure_files(item, FIGURE_FORMATS, *labels).items():
                    files.writestr(f"figures/{stem}.{ending}", drawn)
                continue
            for ending in ARCHIVED_TABLE_FORMATS:
                files.writestr(f"tables/{stem}.{ending}", table_file(item, ending, *labels))
    return buffer.getvalue()


def _stamp(rehearsal: bool, simulated: bool) -> str:
    return " ".join([REHEARSAL_STAMP] * rehearsal + [SIMULATED_STAMP] * simulated)


def _contents(title: str, document: Document) -> Iterator[str]:
    yield from (title, *document.warnings, "")
    for stem, item in document_items(document).items():
        yield f"{stem}: {item.caption if isinstance(item, Figure) else item.title}"
