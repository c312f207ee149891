"""The records below a header, to checked rows."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.formats.workbook import UNCALCULATED
from annotation.tables.header import column_names, is_header, plain_name
from annotation.tables.table import CellError, Layout, Problems, Record, Row, Table, some
from annotation.tables.text import UNSTORABLE, tidy, unguard_formula

SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}
REMEMBERED_CELLS = 20_000


def fill_rows(table: Table, header: list[str], records: Iterator[Record], layout: Layout) -> None:
    names = column_names(header, layout)
    used = [(index, name) for index, name in enumerate(names) if name]
    table.headers = {name: header[index].strip() for index, name in used}
    # JSON has no formulas, so an apostrophe there is always meant.
    read = _spreadsheet_text if table.unit == "Row" else tidy
    # Most cells repeat an earlier one. They then share its string too, which saves memory.
    clean = lru_cache(maxsize=REMEMBERED_CELLS)(read)
    for number, cells in _aligned_records(table, header, records, layout):
        filled = {
            name: text
            for index, name in used
            if index < len(cells) and (text := clean(cells[index]))
        }
        table.rows.append(Row(number, filled))
        if len(table.rows) > limits.MAX_ROWS:
            raise InputError(f"The file is over the limit of {limits.MAX_ROWS:,} rows.")
    if not table.rows:
        raise InputError("The file has a header and no rows.")
    table.for_each(_check_cells)
    expected = {"", *map(plain_name, layout.ignored)}
    unknown = [
        cell.strip()
        for cell, name in zip(header, names, strict=True)
        if name is None and plain_name(cell) not in expected
    ]
    if unknown:
        table.warnings.append(f"These columns are not known and were left out: {some(unknown)}.")


def _aligned_records(
    table: Table, header: list[str], records: Iterator[Record], layout: Layout
) -> Iterator[Record]:
    """The records that hold data. At the end it raises if any did not line up with the header."""
    names = column_names(header, layout)
    named_width = max(index for index, cell in enumerate(header, 1) if cell.strip())
    header_words = {plain_name(cell) for cell in header} - {""}
    plain = lru_cache(maxsize=REMEMBERED_CELLS)(plain_name)
    problems = Problems()
    rows_by_width: dict[int, list[int]] = defaultdict(list)
    for number, cells in records:
        first = next(filter(str.strip, cells), None)
        if first is None:
            continue
        place = f"{table.unit} {number}"
        # Files that were joined end to end repeat their header.
        if plain(first) in header_words and is_header(cells, layout):
            if column_names(cells, layout)[:named_width] != names[:named_width]:
                problems.add(place, " is a second header, with other columns than the first.")
            continue
        stray = list(filter(str.strip, cells[named_width:]))
        if stray and table.delimiter and len(cells) > len(header):
            problems.add(place, _ragged(len(cells), len(header), table.delimiter))
        elif stray:
            problems.add(place, f": {some(stray)} stands in a column with no header.")
        elif table.delimiter:
            rows_by_width[len(cells)].append(number)
        yield number, cells
    # A delimiter may end the header or every row. In only some rows, it is an unquoted comma.
    widths = [len(header), *range(named_width, len(header) + 2)]
    usual = max(widths, key=lambda width: len(rows_by_width[width]))
    for width in rows_by_width.keys() - {usual}:
        for number in rows_by_width[width]:
            problems.add(f"Row {number}", _ragged(width, usual, table.delimiter))
    problems.raise_any()


def _spreadsheet_text(cell: str) -> str:
    return unguard_formula(tidy(cell))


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
        if text == UNCALCULATED:
            raise CellError(
                column,
                "this formula has no saved result. Save the workbook in a spreadsheet program, "
                "or store the cell as text",
            )
