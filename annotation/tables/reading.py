"""The one reader behind every import."""

import re
from itertools import chain, islice
from pathlib import PurePath

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.formats.decoding import decode
from annotation.tables.formats.delimited import delimited_records
from annotation.tables.formats.json_records import json_records
from annotation.tables.formats.workbook import workbook_records
from annotation.tables.header import find_header, refuse_duplicates, warn_of_rows_above
from annotation.tables.rows import fill_rows
from annotation.tables.table import Layout, Table

ZIP_START = b"PK\x03\x04"
OLD_EXCEL_START = b"\xd0\xcf\x11\xe0"
JSON_ENDINGS = {".json", ".jsonl", ".ndjson"}
JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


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
        records = workbook_records(content, layout, table.warnings)
    else:
        text, table.warnings = decode(content)
        if PurePath(filename).suffix.lower() in JSON_ENDINGS or JSON_START.match(text):
            records, table.unit = json_records(text, layout)
        else:
            records, table.delimiter = delimited_records(text, layout)
    top = list(islice(records, limits.MAX_HEADER_ROW))
    at = find_header(top, layout)
    refuse_duplicates(top[at], layout, table.unit)
    header = top[at][1]
    table.warnings += warn_of_rows_above(top[:at], header, layout)
    fill_rows(table, header, chain(top[at + 1 :], records), layout)
    return table
