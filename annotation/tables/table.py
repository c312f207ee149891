"""A table once read, and how its faults are reported."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from annotation.errors import InputError

MAX_PROBLEMS = 10

# A row's number, as its user's spreadsheet or editor shows it, and its cells.
Record = tuple[int, list[str]]


class Row(NamedTuple):
    number: int
    # Only the cells that are filled, by the layout's names.
    cells: dict[str, str]

    def get(self, column: str) -> str:
        return self.cells.get(column, "")


class CellError(Exception):
    """What is wrong with one cell. `Table.for_each` adds the row and the value."""

    def __init__(self, column: str, cause: str) -> None:
        super().__init__(column, cause)
        self.column = column
        self.cause = cause


class Problems:
    """Gathers faults, so that a user can mend several before trying again."""

    def __init__(self) -> None:
        self.places: dict[str, str] = {}
        self.count = 0

    def add(self, place: str, fault: str) -> None:
        self.count += 1
        if len(self.places) < MAX_PROBLEMS:
            # A fault that repeats down a column would crowd out the others.
            self.places.setdefault(fault, place)

    def raise_any(self) -> None:
        lines = [f"{place}{fault}" for fault, place in self.places.items()]
        if self.count > len(lines):
            lines.append(f"... and {self.count - len(lines):,} more.")
        if lines:
            raise InputError("\n".join(lines))


@dataclass
class Table:
    # The header as typed, for each of the layout's columns that the file has.
    headers: dict[str, str]
    rows: list[Row]
    # What a row is called in messages: JSON has items or lines.
    unit: str = "Row"
    delimiter: str = ""
    warnings: list[str] = field(default_factory=list)
    # Each text came from the column that its condition names.
    by_system: bool = False
    # Messages quote no cell.
    private: bool = False
    # The file has more rows than a preview asked for.
    is_partial: bool = False

    def values(self, columns: Iterable[str]) -> set[str]:
        present = [column for column in columns if column in self.headers]
        return {cells.get(column, "") for column in present for _, cells in self.rows} - {""}

    def prefixed(self, prefix: str) -> dict[str, str]:
        """The columns under one of the layout's prefixes, each with the rest of its name."""
        lead = f"{prefix}: "
        return {name: name.removeprefix(lead) for name in self.headers if name.startswith(lead)}

    def place(self, number: int) -> str:
        """Names a row in the middle of a sentence."""
        return f"{self.unit.lower()} {number}"

    def for_each(self, handle: Callable[[Row], object]) -> None:
        """Call `handle` on every row, then raise one `InputError` for its `CellError`s."""
        problems = Problems()
        for row in self.rows:
            try:
                handle(row)
            except CellError as error:
                header = self.headers.get(error.column, error.column)
                if self.by_system and error.column == "text":
                    header = row.get("condition")
                value = "" if self.private else row.get(error.column)
                shown = f", value {quoted(value)}" if value else ""
                problems.add(
                    f"{self.unit} {row.number}", f", column {quoted(header)}{shown}: {error.cause}."
                )
        problems.raise_any()


def quoted(value: str) -> str:
    """A value for a message: short, and on one line."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def some(values: Iterable[str]) -> str:
    """The first few of a list, for a message."""
    listed = list(values)
    more = f" and {len(listed) - 8:,} more" if len(listed) > 8 else ""
    return ", ".join(map(quoted, listed[:8])) + more
