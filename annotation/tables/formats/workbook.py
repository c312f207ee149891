"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

from annotation.errors import InputError
from annotation.tables.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from annotation.tables.table import Record, quoted, some

EXCEL_ROWS = 1_048_576
# Stands for a formula that a script wrote and no spreadsheet has worked out.
UNCALCULATED = "#FORMULA!"
HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row\s[^>]*hidden="(?:1|true)"[^>]*>')
MERGED_CELLS = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
XLSX_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)


def workbook_sheets(content: bytes) -> Iterator[tuple[str, Iterator[Record], list[str]]]:
    """Each visible sheet's title, its rows, and the warnings that reading them gives."""
    with _opening_workbook():
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV."
            )
        book = _load(content, data_only=False)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            notes: list[str] = []
            with _opening_workbook():
                # In its quick mode, openpyxl tells of neither hidden rows nor merged cells.
                xml = archive.read(sheet._worksheet_path)
                hidden, merged = _hidden_rows(xml), _merged_rows(xml)
            records = _filling_merged(_sheet_records(sheet, content, notes), merged)
            yield sheet.title, _noting_hidden(records, hidden, notes), notes


def _hidden_rows(xml: bytes) -> set[int]:
    tags = (found[0] for found in HIDDEN_ROW.finditer(xml))
    return {int(number[1]) for tag in tags if (number := re.search(rb'\sr="(\d+)"', tag))}


def _merged_rows(xml: bytes) -> dict[int, list[tuple[int, int]]]:
    """By their first row, the column and last row of the cells that were merged downwards."""
    from openpyxl.utils import column_index_from_string

    merged = defaultdict(list)
    for letters, first, last in MERGED_CELLS.findall(xml):
        merged[int(first)].append((column_index_from_string(letters.decode()) - 1, int(last)))
    return merged


def _filling_merged(
    records: Iterator[Record], merged: dict[int, list[tuple[int, int]]]
) -> Iterator[Record]:
    """A merged cell is stored in its first row alone, but its user reads it beside all."""
    spans: dict[int, tuple[str, int]] = {}
    for number, cells in records:
        for column, (value, last) in spans.items():
            if number <= last and any(cells):
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
        for column, last in merged.get(number, ()):
            if column < len(cells):
                spans[column] = cells[column], last
        yield number, cells


def _noting_hidden(
    records: Iterator[Record], hidden: set[int], notes: list[str]
) -> Iterator[Record]:
    filled = []
    for number, cells in records:
        if number in hidden and any(cells):
            filled.append(number)
        yield number, cells
    if filled:
        listed = some(map(str, filled)).replace("'", "")
        notes.append(
            f"Rows that the sheet hides or filters out are imported too: row {listed}. "
            "To leave them out, delete them."
        )


def _load(content: bytes, data_only: bool) -> Any:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
        return load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)


@contextmanager
def _opening_workbook() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        # On a damaged file openpyxl passes on whatever zipfile, zlib or the XML parser raised.
        raise InputError(
            "The file is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV."
        ) from error


def _sheet_records(sheet: Any, content: bytes, notes: list[str]) -> Iterator[Record]:
    # openpyxl gives formulas or their results, never both. Most sheets need no second pass.
    results = None
    with _opening_workbook():
        for number, cells in enumerate(_rows(sheet), 1):
            if number > EXCEL_ROWS:
                raise InputError(f"The sheet has over {EXCEL_ROWS:,} rows.")
            if results is None and any(cell.data_type == "f" for cell in cells):
                calculated = _load(content, data_only=True)[sheet.title]
                results = islice(_rows(calculated), number - 1, None)
                notes.append(
                    f"The sheet {quoted(sheet.title)} has formulas, first in row {number}. "
                    "Their saved results were read."
                )
            saved = cells if results is None else next(results)
            yield number, list(map(_saved_text, cells, saved))


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    # Some programs state too small a size, and openpyxl would stop there.
    sheet.reset_dimensions()
    return (cells[: MAX_COLUMNS + 1] for cells in sheet.iter_rows())


def _saved_text(cell: Any, saved: Any) -> str:
    # A result of "" has the type of text.
    if cell.data_type == "f" and saved.value is None and saved.data_type == "n":
        return UNCALCULATED
    return _cell_text(saved)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return XLSX_ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), value)
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if abs(value) < 1e15 and value == int(value):
        # The format 000 shows 7 as 007, which is then the id that its user knows.
        padded = re.fullmatch("0+", cell.number_format)
        return str(int(value)).zfill(len(padded[0]) if padded else 0)
    return repr(value)
