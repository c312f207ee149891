"""The one reader behind every import."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.decoding import decode
from annotation.tables.delimited import delimited_records
from annotation.tables.header import column_names, plain_name, refuse_duplicates, take_header
from annotation.tables.json_records import json_records
from annotation.tables.table import CellError, Layout, Problems, Record, Row, Table, some
from annotation.tables.text import tidy, unguard_formula
from annotation.tables.workbook import workbook_records

ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
JSON_ENDINGS = {".json", ".jsonl", ".ndjson"}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
# No database stores these: NUL, and half of a UTF-16 pair, which JSON can spell.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}


def read_table(content: bytes, filename: str, layout: Layout) -> Table:
    """Read CSV, TSV, xlsx, JSON or JSON Lines into rows of text, by the layout's column names.

    The content decides the format. The file's name counts only where the content leaves it open.
    """
    if len(content) > limits.MAX_FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.MAX_FILE_BYTES // 10**6} MB.")
    if content.startswith(OLD_EXCEL_START):
        raise InputError("The file is an old .xls workbook or has a password. Save it as xlsx.")
    table = Table(headers={}, rows=[])
    if content.startswith(ZIP_START):
        records = workbook_records(content, layout)
    else:
        text, table.warnings = decode(content)
        if PurePath(filename).suffix.lower() in JSON_ENDINGS or JSON_START.match(text):
            records, table.unit = json_records(text, layout)
        else:
            records, table.delimiter = delimited_records(text, layout)
    header = take_header(records, layout)
    refuse_duplicates(header, layout, table.unit)
    _fill(table, header[1], records, layout)
    if not table.rows:
        raise InputError("The file has a header and no rows.")
    table.for_each(_check_cells)
    return table


def _fill(table: Table, header: list[str], records: Iterator[Record], layout: Layout) -> None:
    names = column_names(header, layout)
    used = [(index, name) for index, name in enumerate(names) if name]
    table.headers = {name: header[index].strip() for index, name in used}
    named_width = max(index for index, cell in enumerate(header, 1) if cell.strip())
    # JSON has no formulas, so an apostrophe there is always meant.
    clean = _spreadsheet_text if table.unit == "Row" else tidy
    problems = Problems()
    width = len(header)
    for number, cells in records:
        if not any(map(str.strip, cells)):
            continue
        if not table.rows and len(cells) == width + 1 and not cells[-1].strip():
            width += 1  # Some programs end each row but the header with a delimiter.
        if table.delimiter and len(cells) != width:
            problems.add(f"Row {number}", _ragged(len(cells), width, table.delimiter))
        elif stray := [cell for cell in cells[named_width:] if cell.strip()]:
            problems.add(f"Row {number}", f": {some(stray)} stands in a column with no header.")
        filled = {
            name: text
            for index, name in used
            if index < len(cells) and (text := clean(cells[index]))
        }
        table.rows.append(Row(number, filled))
        if len(table.rows) > limits.MAX_ROWS:
            raise InputError(f"The file is over the limit of {limits.MAX_ROWS:,} rows.")
    problems.raise_any()
    expected = {"", *map(plain_name, layout.ignored)}
    unknown = [
        cell.strip()
        for cell, name in zip(header, names, strict=True)
        if name is None and plain_name(cell) not in expected
    ]
    if unknown:
        table.warnings.append(f"These columns are not known and were left out: {some(unknown)}.")


def _spreadsheet_text(cell: str) -> str:
    text = tidy(cell)
    return unguard_formula(text) if text.startswith("'") else text


def _ragged(found: int, expected: int, delimiter: str) -> str:
    hint = f" Put a cell that holds {delimiter!r} in quotes." if found > expected else ""
    return f" has {found} {'cell' if found == 1 else 'cells'}, not {expected}.{hint}"


def _check_cells(row: Row) -> None:
    whole = "".join(row.cells.values())
    if len(whole) <= limits.MAX_CELL_LENGTH and "#" not in whole and not UNSTORABLE.search(whole):
        return
    for column, text in row.cells.items():
        if len(text) > limits.MAX_CELL_LENGTH:
            raise CellError(column, f"a cell holds up to {limits.MAX_CELL_LENGTH:,} characters")
        if UNSTORABLE.search(text):
            raise CellError(column, "it holds a NUL byte or a broken character")
        if text in SPREADSHEET_ERRORS:
            raise CellError(column, "a spreadsheet put this error in place of the value")
