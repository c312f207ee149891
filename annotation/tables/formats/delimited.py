"""CSV and TSV."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from annotation.errors import InputError
from annotation.tables.header import count_known
from annotation.tables.limits import MAX_CELL_LENGTH, MAX_HEADER_ROW
from annotation.tables.table import Layout, Record

DELIMITERS = ",;\t|"
# Excel obeys this first line and does not show it.
DELIMITER_HINT = re.compile(r'"?sep=([,;\t|])"?[^\n]*\n', re.IGNORECASE)


def delimited_records(text: str, layout: Layout) -> tuple[Iterator[Record], str]:
    """The records, and the delimiter: the one that splits a line into the layout's names."""
    if hint := DELIMITER_HINT.match(text):
        return _records(text[hint.end() :], hint[1]), hint[1]
    top = list(islice(io.StringIO(text[:200_000]), MAX_HEADER_ROW))

    def names_found(delimiter: str) -> int:
        splits = (line[:20_000].split(delimiter) for line in top)
        return max((count_known(cells, layout) for cells in splits), default=0)

    delimiter = max(DELIMITERS, key=names_found)
    return _records(text, delimiter), delimiter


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
