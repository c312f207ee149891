"""A report's document as files: one HTML page, each figure and table, or all in an archive."""

import io
import zipfile
from collections.abc import Iterator

from django.conf import settings
from django.template.loader import render_to_string

from analysis.document import Document, Figure, Section, Table
from analysis.latex import latex_table
from annotation.tables.writing import csv_lines

FIGURE_FORMATS = ("svg", "pdf", "png")
TABLE_FORMATS = ("csv", "tex")
# A figure or table travels without the report around it, so each carries this itself.
REHEARSAL_STAMP = "Rehearsal, not a result."


def standalone_html(title: str, document: Document) -> str:
    """Needs no other file, and runs no script."""
    sheets = (settings.ASSETS_DIR / "static/cnstudy" / name for name in ("pages.css", "report.css"))
    context = {
        "title": title,
        "document": document,
        "style": "".join(s.read_text() for s in sheets),
    }
    return render_to_string("reports/standalone.html", context)


def figure_file(figure: Figure, file_format: str, rehearsal: bool = False) -> bytes:
    """The figure must be freshly drawn: a stored copy holds only its SVG."""
    from analysis.svg import Drawing

    if not isinstance(figure.svg, Drawing):
        raise TypeError("Only a figure from analysis.svg.render can be exported.")
    return figure.svg.export(file_format, REHEARSAL_STAMP * rehearsal)


def table_file(table: Table, file_format: str, rehearsal: bool = False) -> bytes:
    """CSV holds the unrounded numbers, and LaTeX the table as it is shown."""
    if file_format == "tex":
        return latex_table(table, REHEARSAL_STAMP * rehearsal).encode()
    titles = [column.title for column in table.columns] + ["Rehearsal"] * rehearsal
    columns = [
        title if title not in titles[:index] else f"{title} ({index + 1})"
        for index, title in enumerate(titles)
    ]
    cells = ([*row, *[1] * rehearsal] for row in table.values or table.rows)
    rows = (dict(zip(columns, row, strict=True)) for row in cells)
    return "".join(csv_lines(columns, rows, bom=True)).encode()


def section_files(section: Section) -> dict[str, Figure | Table]:
    """By the name under which each is downloaded. The template numbers them the same way."""
    files: dict[str, Figure | Table] = {}
    for number, figure in enumerate(section.figures, start=1):
        files |= {f"{section.key}-figure-{number}.{ending}": figure for ending in FIGURE_FORMATS}
    for number, table in enumerate(section.tables, start=1):
        files |= {f"{section.key}-table-{number}.{ending}": table for ending in TABLE_FORMATS}
    return files


def item_file(name: str, item: Figure | Table, rehearsal: bool = False) -> bytes:
    ending = name.rpartition(".")[2]
    if isinstance(item, Figure):
        return figure_file(item, ending, rehearsal)
    return table_file(item, ending, rehearsal)


def archive(
    title: str, document: Document, rehearsal: bool = False, extras: dict[str, str] | None = None
) -> bytes:
    """A zip of the page, every figure and table in each format, and `extras` by file name."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("report.html", standalone_html(title, document))
        files.writestr("contents.txt", "\n".join(_contents(title, document)) + "\n")
        for name, content in (extras or {}).items():
            files.writestr(name, content)
        for section in document.sections:
            for name, item in section_files(section).items():
                folder = "figures" if isinstance(item, Figure) else "tables"
                files.writestr(f"{folder}/{name}", item_file(name, item, rehearsal))
    return buffer.getvalue()


def _contents(title: str, document: Document) -> Iterator[str]:
    yield from (title, *document.warnings, "")
    for section in document.sections:
        by_stem = {name.rpartition(".")[0]: item for name, item in section_files(section).items()}
        for stem, item in by_stem.items():
            yield f"{stem}: {item.caption if isinstance(item, Figure) else item.title}"
