"""Finding a table's header and matching it to a layout."""

import re
from collections.abc import Sequence

from annotation.errors import InputError
from annotation.tables.limits import MAX_COLUMNS
from annotation.tables.table import Layout, Record, quoted, some


def plain_name(name: str) -> str:
    """`Left chosen`, `leftChosen`, `left.chosen` and `left_chosen` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def column_names(cells: list[str], layout: Layout) -> list[str | None]:
    """The layout's name for each header cell, or None."""
    known = {plain_name(name): name for name in (*layout.required, *layout.optional)}
    known |= {plain_name(alias): name for alias, name in layout.aliases.items()}
    return [known.get(plain_name(cell)) for cell in cells]


def count_known(cells: list[str], layout: Layout) -> int:
    return len(set(column_names(cells[:MAX_COLUMNS], layout)) - {None})


def is_header(cells: list[str], layout: Layout) -> bool:
    return set(layout.required) <= set(column_names(cells, layout))


class MissingHeaderError(InputError):
    """No row near the top has all the required columns."""

    def __init__(self, message: str, names_found: int) -> None:
        super().__init__(message)
        self.names_found = names_found


def find_header(top: Sequence[Record], layout: Layout) -> int:
    """The index of the first row that has all the required columns, past any title rows."""
    nearest: list[str] = []
    for index, (number, cells) in enumerate(top):
        if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
            raise InputError(f"Row {number} has over {MAX_COLUMNS} columns.")
        if is_header(cells, layout):
            return index
        if not any(nearest) or count_known(cells, layout) > count_known(nearest, layout):
            nearest = cells
    found = [cell.strip() for cell in nearest if cell.strip()]
    if not found:
        raise MissingHeaderError("The file is empty.", -1)
    missing = [name for name in layout.required if name not in column_names(nearest, layout)]
    raise MissingHeaderError(
        f"The header has no column {some(missing)}. It has {some(found)}.",
        count_known(nearest, layout),
    )


def warn_of_rows_above(above: Sequence[Record], header: list[str], layout: Layout) -> list[str]:
    """Title rows are skipped quietly, but sorting a sheet can move data above its header."""
    names = column_names(header, layout)
    required = [names.index(name) for name in layout.required]
    numbers = [
        str(number)
        for number, cells in above
        if all(index < len(cells) and cells[index].strip() for index in required)
    ]
    if not numbers:
        return []
    return [
        f"Rows above the header were left out, though they look like data: {', '.join(numbers)}."
    ]


def refuse_duplicates(header: Record, layout: Layout, unit: str) -> None:
    number, cells = header
    seen: dict[str, str] = {}
    for cell, name in zip(cells, column_names(cells, layout), strict=True):
        if name in seen:
            raise InputError(
                f"{unit} {number}: the columns {quoted(seen[name])} and {quoted(cell)} are "
                f"duplicates, since both give {name}. Remove or rename one."
            )
        if name:
            seen[name] = cell
