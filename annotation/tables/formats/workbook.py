"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import chain, islice
from typing import Any

from annotation.errors import InputError
from annotation.tables.header import MissingHeaderError, find_header
from annotation.tables.limits import MAX_COLUMNS, MAX_HEADER_ROW, MAX_UNPACKED_BYTES
from annotation.tables.table import Layout, Record, quoted, some

EXCEL_ROWS = 1_048_576
# Stands for a formula that a script wrote and no spreadsheet has worked out.
UNCALCULATED = "#FORMULA!"
XLSX_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)


def workbook_records(content: bytes, layout: Layout, notes: list[str]) -> Iterator[Record]:
    """The rows of the one visible sheet that has the layout's columns. Adds warnings to `notes`."""
    with _opening_workbook():
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV."
            )
        book = _load(content, data_only=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tables = {}
    left_out = []
    misses = [MissingHeaderError("The file is empty.", -1)]
    for sheet in sheets:
        records = _sheet_records(sheet, content, notes)
        top = list(islice(records, MAX_HEADER_ROW))
        try:
            find_header(top, layout)
            tables[sheet.title] = chain(top, records)
        except MissingHeaderError as miss:
            misses.append(miss)
            if any(any(cells) for _, cells in top):
                left_out.append(sheet.title)
    if not tables:
        raise max(misses, key=lambda miss: miss.names_found)
    if len(tables) > 1:
        raise InputError(
            f"The sheets {some(tables)} all hold such a table. Keep one, or join them into one."
        )
    if left_out:
        notes.append(f"These sheets lack the required columns and were left out: {some(left_out)}.")
    return next(iter(tables.values()))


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
