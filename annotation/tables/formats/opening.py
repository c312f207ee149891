"""A file of any format, opened as far as its header and first rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import PurePath

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.columns.guessing import guess
from annotation.tables.columns.header import (
    Matcher,
    count_label_rows,
    distinct_headers,
    find_header,
)
from annotation.tables.columns.layout import Layout
from annotation.tables.formats.beginnings import beginning, whole_items, whole_records
from annotation.tables.formats.decoding import decode
from annotation.tables.formats.delimited import delimited_records
from annotation.tables.formats.json_records import json_records
from annotation.tables.formats.workbook import workbook_sheets
from annotation.tables.table import Record, quoted, some

ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
JSON_ENDINGS = {".json", ".jsonl", ".ndjson"}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
EXAMPLE_ROWS = 20
# Enough to reach several claims in a file that is sorted by claim.
ROWS_FOR_SECOND_GUESS = 50_000


@dataclass
class Sheet:
    above: list[Record]
    header: Record
    first_rows: list[Record]
    rest: Iterator[Record]
    # Reading the rest can add to them.
    warnings: list[str]
    unit: str = "Row"
    delimiter: str = ""
    encoding: str = ""
    # Only the file's beginning was opened.
    is_cut: bool = False
    # Of a workbook: this sheet's title, all titles, and those of sheets with the columns.
    title: str = ""
    titles: list[str] = field(default_factory=list)
    fitting: list[str] = field(default_factory=list)

    @property
    def headers(self) -> list[str]:
        cells = self.header[1]
        width = max(number for number, cell in enumerate(cells, 1) if cell.strip())
        return distinct_headers(cells[:width])

    @property
    def examples(self) -> list[list[str]]:
        """The first rows, each as wide as the headers."""
        width = len(self.headers)
        filled = [cells for _, cells in self.first_rows if any(cells)][:EXAMPLE_ROWS]
        return [(cells + [""] * width)[:width] for cells in filled]

    def guessed_names(self, layout: Layout) -> list[str]:
        """What each column probably is. This may use up the rows."""
        names = guess(self.headers, self.examples, layout)
        records = islice(chain(self.first_rows, self.rest), ROWS_FOR_SECOND_GUESS)
        rows = (dict(zip(names, cells, strict=False)) for _, cells in records)
        better = layout.second_guess(names, rows) if layout.second_guess else {}
        return [better.get(name, name) for name in names]


def open_sheet(content: bytes, filename: str, matcher: Matcher) -> Sheet:
    sheet = _open(content, filename, matcher)
    matcher.refuse_foreign(sheet.header[1])
    return sheet


def _open(content: bytes, filename: str, matcher: Matcher) -> Sheet:
    """The content decides the format. The file's name counts only where that leaves it open."""
    ending = PurePath(filename).suffix.lower()
    if len(content) > limits.MAX_FILE_BYTES:
        raise InputError(f"The file is over the limit of {limits.MAX_FILE_BYTES // 10**6} MB.")
    if content.startswith(OLD_EXCEL_START):
        raise InputError("The file is an old .xls workbook or has a password. Save it as xlsx.")
    if content.startswith(ZIP_START):
        return _workbook_sheet(content, matcher)
    if ending in (".yaml", ".yml"):
        raise InputError('This looks like a topic file. Use "Load a topic", or load_topic.')
    how = matcher.options.encoding, matcher.layout.private
    part = beginning(content) if matcher.options.first_rows else content
    is_cut = part is not content
    text, encoding, warnings = decode(part, *how)
    unit, delimiter = "Row", ""
    if ending in JSON_ENDINGS or JSON_START.match(text):
        if is_cut:
            # JSON that is laid out by columns has no first rows.
            text = whole_items(text) or decode(content, *how)[0]
        records, unit = json_records(text, matcher)
        sheet = Sheet([], next(records), list(islice(records, EXAMPLE_ROWS)), records, warnings)
    else:
        records, delimiter = delimited_records(text, matcher, warnings)
        sheet = _at_header(list(islice(records, limits.MAX_HEADER_ROW)), records, matcher, warnings)
        sheet.rest = whole_records(records) if is_cut else records
    sheet.unit, sheet.delimiter, sheet.encoding, sheet.is_cut = unit, delimiter, encoding, is_cut
    return sheet


def _at_header(
    top: list[Record], rest: Iterator[Record], matcher: Matcher, warnings: list[str]
) -> Sheet:
    at = find_header(top, matcher)
    below = top[at + 1 :]
    if labels := count_label_rows(top[at][1], below):
        numbers = " and ".join(str(number) for number, _ in below[:labels])
        warnings.append(f"A survey tool's extra header was left out: row {numbers}.")
    return Sheet(top[:at], top[at], below[labels:], rest, warnings)


def _workbook_sheet(content: bytes, matcher: Matcher) -> Sheet:
    """The chosen sheet, or else the one that looks most like the layout."""
    sheets = {}
    for title, records, warnings in workbook_sheets(content):
        top = list(islice(records, limits.MAX_HEADER_ROW))
        if any(cell.strip() for _, cells in top for cell in cells):
            # A chosen row is that of the chosen sheet.
            own = matcher if matcher.options.sheet in ("", title) else Matcher(matcher.layout)
            sheets[title] = _at_header(top, records, own, warnings)
    if not sheets:
        raise InputError("The file is empty.")
    fitting = [title for title, sheet in sheets.items() if matcher.fits(sheet.header[1])]
    title = matcher.options.sheet or max(
        fitting or sheets, key=lambda title: _likeness(sheets[title], matcher)
    )
    if title not in sheets:
        raise InputError(f"The workbook has no sheet {quoted(title)}. It has {some(sheets)}.")
    sheet = sheets[title]
    sheet.title, sheet.titles = title, list(sheets)
    if not matcher.options.sheet:
        sheet.fitting = fitting
    if others := [other for other in sheets if other != title]:
        sheet.warnings.append(f"Only the sheet {quoted(title)} was read, and not {some(others)}.")
    return sheet


def _likeness(sheet: Sheet, matcher: Matcher) -> tuple[int, int]:
    names = guess(sheet.headers, sheet.examples, matcher.layout)
    return len(set(names) - {""}), len(sheet.first_rows)
