"""The one reader behind every import."""

from itertools import chain, islice

from annotation.errors import InputError
from annotation.tables.columns.guessing import as_options
from annotation.tables.columns.header import (
    Matcher,
    plain_name,
    warn_of_no_header,
    warn_of_rows_above,
)
from annotation.tables.columns.kinds import likelier_kind
from annotation.tables.columns.layout import NO_OPTIONS, ChoiceNeededError, Layout, ReadOptions
from annotation.tables.formats.opening import Sheet, open_sheet
from annotation.tables.rows import fill_rows
from annotation.tables.table import Table, some


def read_table(
    content: bytes, filename: str, layout: Layout, options: ReadOptions = NO_OPTIONS
) -> Table:
    """Read CSV, TSV, xlsx, JSON or JSON Lines into rows of text, by the layout's column names."""
    matcher = Matcher(layout, options)
    sheet = open_sheet(content, filename, matcher)
    if len(sheet.fitting) > 1:
        raise ChoiceNeededError(
            f"The sheets {some(sheet.fitting)} all hold such a table. Choose one at a time.",
            "--sheet",
            sheet.fitting[0],
        )
    cells = sheet.header[1]
    other = likelier_kind(cells, layout)
    wrong_kind = (
        f"This looks like a file of {other.name}, for import_{other.name}." if other else ""
    )
    is_chosen = bool(options.columns or options.systems)
    try:
        matcher.check(sheet.header, sheet.unit)
        _require_columns(sheet, matcher)
    except ChoiceNeededError as error:
        if wrong_kind and not is_chosen:
            raise InputError(f"{error} {wrong_kind}") from error
        raise
    table = Table({}, [], sheet.unit, sheet.delimiter, sheet.warnings, private=layout.private)
    table.warnings += warn_of_rows_above(sheet.above, cells, matcher)
    table.warnings += warn_of_no_header(sheet.header, matcher)
    if wrong_kind and not is_chosen:
        table.warnings.append(wrong_kind)
    records = chain(sheet.first_rows, sheet.rest)
    if not (most := options.first_rows):
        fill_rows(table, cells, records, matcher)
        return table
    filled = (record for record in records if any(map(str.strip, record[1])))
    fill_rows(table, cells, islice(filled, most), matcher)
    table.is_partial = sheet.is_cut or len(table.rows) > most or any(filled)
    return table


def _require_columns(sheet: Sheet, matcher: Matcher) -> None:
    layout, given = matcher.layout, matcher.options
    if not (missing := matcher.missing(sheet.header[1])):
        return
    guessed = as_options(sheet.headers, sheet.guessed_names(layout), layout)
    flags: list[str] = []
    # A column that has a required name may be guessed to hold what stands in for it.
    renamed = [
        name
        for name, others in layout.stand_ins.items()
        if name not in (*missing, *given.columns)
        and any(plain_name(guessed.columns[other]) == plain_name(name) for other in others)
    ]
    for name in (*missing, *renamed):
        found = [each for each in (name, *layout.stand_ins.get(name, ())) if guessed.columns[each]]
        if name == "text" and guessed.systems and not given.systems:
            flags += (part for header in guessed.systems for part in ("--system", header))
        elif found:
            flags += ["--column", f"{found[0]}={guessed.columns[found[0]]}"]
        elif name in layout.fillable:
            flags += ["--value", f"{name}=VALUE"]
        else:
            flags += ["--column", f"{name}=HEADER"]
    raise ChoiceNeededError(
        f"The header has no column {some(missing)}. It has {some(sheet.headers)}.", *flags
    )
