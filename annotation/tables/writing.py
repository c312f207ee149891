"""Rows out, as CSV, xlsx or JSON Lines."""

import codecs
import csv
import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from annotation.errors import InputError
from annotation.tables.limits import MAX_CELL_LENGTH, MAX_ROWS
from annotation.tables.text import guard_formula

Rows = Iterable[Mapping[str, Any]]

# What XML cannot hold, and an underscore that would be read as the start of an escape.
NEEDS_XLSX_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


class _Echo:
    """A file whose `write` returns its line, which `csv.writer` passes on."""

    def write(self, line: str) -> str:
        return line


def csv_lines(columns: Sequence[str], rows: Rows, bom: bool = False) -> Iterator[str]:
    """The header, then one string a row. Excel needs the `bom` to see that a file is UTF-8."""
    writer = csv.writer(_Echo())
    yield (codecs.BOM_UTF8.decode() if bom else "") + writer.writerow(columns)
    for row in rows:
        cells = (row[column] for column in columns)
        yield writer.writerow(
            [guard_formula(cell) if isinstance(cell, str) else cell for cell in cells]
        )


def write_table(columns: Sequence[str], rows: Rows, path: Path | str) -> None:
    """Write in the format that the ending names. A failure leaves `path` as it was."""
    path = Path(path)
    write = WRITERS.get(path.suffix.lower())
    if write is None:
        raise InputError(f"Cannot write {path}: end its name with one of {', '.join(WRITERS)}.")
    with replacing(path) as file:
        write(columns, rows, file)


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole. A failure leaves `path` as it was."""
    draft = path.parent / f".cnstudy-{secrets.token_hex(8)}.part"
    try:
        draft.touch(mode, exist_ok=False)
        try:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write_csv(columns: Sequence[str], rows: Rows, file: BinaryIO) -> None:
    file.writelines(line.encode() for line in csv_lines(columns, rows, bom=True))


def _write_json_lines(columns: Sequence[str], rows: Rows, file: BinaryIO) -> None:
    for row in rows:
        record = {column: row[column] for column in columns}
        file.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")


def _write_xlsx(columns: Sequence[str], rows: Rows, file: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet = book.create_sheet("cnstudy")

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if not value:
            return None
        text_cell = WriteOnlyCell(sheet, _xlsx_text(value))
        # openpyxl would take "=1+1" for a formula and "#N/A" for an error.
        text_cell.data_type = "s"
        return text_cell

    sheet.append([cell(column) for column in columns])
    try:
        for number, row in enumerate(rows, 1):
            if number > MAX_ROWS:
                raise InputError(f"Over {MAX_ROWS:,} rows do not fit in xlsx. Use CSV instead.")
            sheet.append([cell(row[column]) for column in columns])
    finally:
        # Only saving makes openpyxl remove its own temporary file.
        # On a full disk, `book.save` would leave these two open, for Python to complain of.
        sheet.close()
        with ZipFile(file, "w", ZIP_DEFLATED) as archive:
            ExcelWriter(book, archive).save()


def _xlsx_text(text: str) -> str:
    # A text cell needs no guard, but the reader would take a leading apostrophe for one.
    if text.startswith("'"):
        text = guard_formula(text)
    text = NEEDS_XLSX_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    if len(text) > MAX_CELL_LENGTH:
        raise InputError(
            f"The text that starts {text[:40]!r} is too long for an xlsx cell. Use CSV instead."
        )
    return text


WRITERS = {
    ".csv": _write_csv,
    ".xlsx": _write_xlsx,
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
}
