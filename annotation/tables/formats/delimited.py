"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from annotation.errors import InputError
from annotation.tables.columns.header import Matcher
from annotation.tables.limits import MAX_CELL_LENGTH, MAX_HEADER_ROW
from annotation.tables.table import Record

DELIMITERS = ",;\t|"
# Excel obeys this first line and does not show it.
DELIMITER_HINT = re.compile(r'"?sep=([,;\t|])"?[^\n]*\n', re.IGNORECASE)


def delimited_records(
    text: str, matcher: Matcher, warnings: list[str]
) -> tuple[Iterator[Record], str]:
    """The records and their delimiter. Reading them can add to `warnings`."""
    if hint := DELIMITER_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(DELIMITERS, key=lambda each: _fit(text, each, matcher))
    if delimiter == "\t" and (number := _first_plain_quote(text)):
        warnings.append(f"Quotation marks were read as part of the text, as in row {number}.")
        return enumerate((line.split("\t") for line in text.split("\n")), 1), delimiter
    return _noting_merges(_records(text, delimiter), delimiter, warnings), delimiter


def _fit(text: str, delimiter: str, matcher: Matcher) -> tuple[int, ...]:
    """How many names it splits a line into, or else how many rows it splits alike, and how wide."""
    lines = io.StringIO(text[:100_000])
    top = list(islice(csv.reader(lines, delimiter=delimiter), MAX_HEADER_ROW))
    if names := max(map(matcher.count, top), default=0):
        return (names,)
    # A file of one column has such marks in its wording. Title rows come before a table's.
    widths = Counter(len(cells) for cells in top[len(top) // 2 :] if cells)
    rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
    return (0, rows, width) if width > 1 and rows > widths[1] else (0,)


def _first_plain_quote(text: str) -> int:
    """Many programs write TSV with no quoting. This is the first row that shows it, or 0."""
    if '"' not in text:
        return 0
    lines = list(dropwhile(lambda line: "\t" not in line, filter(str.strip, text.split("\n"))))
    if len({line.count("\t") for line in lines}) != 1 or '"' in lines[0]:
        return 0
    number = 0
    try:
        for number, cells in _records(text, "\t"):
            if any("\n" in cell for cell in cells):
                return number
    except InputError:
        return number + 1
    return 0


def _noting_merges(
    records: Iterator[Record], delimiter: str, warnings: list[str]
) -> Iterator[Record]:
    """Two stray quotes make one cell of the rows between them, which start like their own."""
    for number, cells in records:
        if len(cells) > 1 and cells[0] and f"\n{cells[0]}{delimiter}" in "".join(cells):
            warnings.append(
                f'Row {number} seems to hold several rows. Look for a stray quote (") in it.'
            )
            yield number, cells
            yield from records
            return
        yield number, cells


def _records(text: str, delimiter: str) -> Iterator[Record]:
    lines = (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, cells
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a cell is over {MAX_CELL_LENGTH:,} characters, or its quote is never closed"
        elif "end of data" in str(error):
            cause = 'a quote (") is opened and never closed'
        else:
            cause = (
                'a quote (") is not closed at the end of its cell. Put the whole cell in quotes, '
                'and double the quotes inside it ("")'
            )
        raise InputError(f"Row {number + 1}: {cause}.") from error
