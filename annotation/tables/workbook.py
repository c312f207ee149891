"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import chain
from typing import Any

from annotation.errors import InputError
from annotation.tables.header import MissingHeaderError, take_header
from annotation.tables.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES
from annotation.tables.table import Layout, Record, some

EXCEL_ROWS = 1_048_576
XLSX_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)


def workbook_records(content: bytes, layout: Layout) -> Iterator[Record]:
    """The header and rows of the one visible sheet that has the layout's columns."""
    from openpyxl import load_workbook

    with _opening_workbook():
        unpacked = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked > MAX_UNPACKED_BYTES:
            raise InputError(
                f"The workbook unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about styles that it cannot keep
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    tables = {}
    misses = [MissingHeaderError("The file is empty.", -1)]
    for sheet in sheets:
        records = _sheet_records(sheet)
        try:
            tables[sheet.title] = chain([take_header(records, layout)], records)
        except MissingHeaderError as miss:
            misses.append(miss)
    if not tables:
        raise max(misses, key=lambda miss: miss.names_found)
    if len(tables) > 1:
        raise InputError(
            f"The sheets {some(tables)} all hold such a table. Keep one, or join them into one."
        )
    return next(iter(tables.values()))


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


def _sheet_records(sheet: Any) -> Iterator[Record]:
    with _opening_workbook():
        # Some programs state too small a size, and openpyxl would stop there.
        sheet.reset_dimensions()
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if number > EXCEL_ROWS:
                raise InputError(f"The sheet has over {EXCEL_ROWS:,} rows.")
            yield number, [_cell_text(cell) for cell in cells[: MAX_COLUMNS + 1]]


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
