"""The records below a header, to checked rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.columns.header import Matcher, distinct_headers, plain_name
from annotation.tables.columns.layout import SYSTEM
from annotation.tables.formats.workbook import UNCALCULATED
from annotation.tables.table import CellError, Problems, Record, Row, Table, some
from annotation.tables.text import UNSTORABLE, tidy, unguard_formula

# Those of Excel in its main languages, of Google Sheets and of LibreOffice.
SPREADSHEET_ERROR = re.compile(
    r"#[¡¿]?(NAME|REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|ERROR|WERT|BEZUG|ZAHL|NOM|VALEUR"
    r"|NOMBRE|VALOR|NOME|VALORE|RIF|NAAM|WAARDE|VERW|ИМЯ|ЗНАЧ|ССЫЛКА)[!?]|Err:5\d\d|#{5,}"
)
# A lookup that found nothing. Outside wording and ids, that is a missing value.
NOT_FOUND = {"#N/A", "#NV", "#N/D", "#N/B", "#Н/Д"}  # noqa: RUF001
REMEMBERED_CELLS = 20_000


def fill_rows(table: Table, header: list[str], records: Iterator[Record], matcher: Matcher) -> None:
    names, headers = matcher.names(header), distinct_headers(header)
    used = [(index, name) for index, name in enumerate(names) if name and name != SYSTEM]
    systems = [(index, headers[index]) for index, name in enumerate(names) if name == SYSTEM]
    same = {name: tidy(value) for name, value in matcher.options.values.items() if tidy(value)}
    table.headers = {name: headers[index] for index, name in used} | {name: name for name in same}
    # JSON has no formulas, so an apostrophe there is always meant.
    read = _spreadsheet_text if table.unit == "Row" else tidy
    # Most cells repeat an earlier one. They then share its string too, which saves memory.
    clean = lru_cache(maxsize=REMEMBERED_CELLS)(read)

    def filled(cells: list[str], columns: list[tuple[int, str]]) -> dict[str, str]:
        return {
            name: text
            for index, name in columns
            if index < len(cells) and (text := clean(cells[index]))
        }

    gaps = []
    for number, cells in _aligned_records(table, header, records, matcher):
        row = Row(number, filled(cells, used))
        row.cells.update(same)
        if systems:
            texts = filled(cells, systems)
            table.rows += (_of_system(row, system, text) for system, text in texts.items())
            gaps += [f"{name} in {table.place(number)}" for _, name in systems if name not in texts]
        else:
            table.rows.append(row)
        if len(table.rows) > limits.MAX_ROWS:
            raise InputError(f"The file is over the limit of {limits.MAX_ROWS:,} rows.")
    if not table.rows:
        raise InputError("The file has a header and no rows.")
    if systems:
        table.by_system = True
        table.headers |= {"condition": "condition", "text": "text"}
    if gaps:
        table.warnings.append(f"These have no text: {some(gaps)}.")
    table.for_each(lambda row: _check_cells(row, matcher.layout.wording))
    _warn_of_unread(table, header, matcher)


def _of_system(row: Row, system: str, text: str) -> Row:
    cells = row.cells | {"text": text, "condition": system}
    if "id" in cells:
        cells["id"] += f"-{system}"
    return Row(row.number, cells)


def _warn_of_unread(table: Table, header: list[str], matcher: Matcher) -> None:
    if matcher.all_are_chosen:
        offered = matcher.options.previewed
        later = [name for name in distinct_headers(header) if name not in offered]
        if offered and later and table.unit != "Row":
            table.warnings.append(
                f"These were left out, since the rows in the preview lack them: {some(later)}."
            )
        return
    expected = {"", *map(plain_name, matcher.layout.ignored)}
    unread = [
        cell.strip()
        for cell, name in zip(header, matcher.names(header), strict=True)
        if name is None and plain_name(cell) not in expected
    ]
    if unread:
        warning = f"These columns are not known and were left out: {some(unread)}."
        table.warnings.append(f"{warning} {matcher.layout.unread_advice}".rstrip())


def _aligned_records(
    table: Table, header: list[str], records: Iterator[Record], matcher: Matcher
) -> Iterator[Record]:
    """The records that hold data. At the end it raises if any did not line up with the header."""
    names = matcher.names(header)
    used_width = max(index for index, name in enumerate(names, 1) if name)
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
        if plain(first) in header_words and matcher.fits(cells):
            if matcher.names(cells)[:named_width] != names[:named_width]:
                problems.add(place, " is a second header, with other columns than the first.")
            continue
        stray = list(filter(str.strip, cells[named_width:]))
        if stray and table.delimiter and len(cells) > len(header):
            problems.add(place, _ragged(len(cells), len(header), table.delimiter))
        elif stray:
            shown = "a value" if table.private else some(stray)
            problems.add(place, f": {shown} stands in a column with no header.")
        elif table.delimiter:
            rows_by_width[len(cells)].append(number)
        yield number, cells
    # A delimiter may end every row, or all may stop before the last columns, if those are not used.
    # Where only some do, a cell is missing or holds an unquoted comma.
    widths = [len(header), *range(used_width, len(header) + 2)]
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


def _check_cells(row: Row, wording: tuple[str, ...]) -> None:
    whole = "".join(row.cells.values())
    may_hold_error = "#" in whole or "Err:" in whole
    if len(whole) <= limits.MAX_CELL_LENGTH and not may_hold_error and not UNSTORABLE.search(whole):
        return
    for column, text in row.cells.items():
        if len(text) > limits.MAX_CELL_LENGTH:
            raise CellError(column, f"a cell holds up to {limits.MAX_CELL_LENGTH:,} characters")
        if UNSTORABLE.search(text):
            raise CellError(column, "it holds a NUL byte or a broken character")
        if SPREADSHEET_ERROR.fullmatch(text) or (text in NOT_FOUND and column in wording):
            raise CellError(
                column, "a spreadsheet put this error in place of the value. Type the value again"
            )
        if text == UNCALCULATED:
            raise CellError(
                column,
                "this formula has no saved result. Save the workbook in a spreadsheet program, "
                "or store the cell as text",
            )
