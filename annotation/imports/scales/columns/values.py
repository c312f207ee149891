"""What one cell of such a file says."""

from collections.abc import Hashable

from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.numbers import NumberColumn
from annotation.tables.table import CellError, Row, Table, quoted

# As Stata, SPSS and people write a missing number.
NO_NUMBER = cells.MISSING | {".", "-"}
# Among words, these two are answers that a person can give.
NO_WORD = cells.MISSING - {"none", "n/a"}


def id_in(row: Row, column: str) -> str:
    return cells.key(row, column, KEY_LENGTH) or cells.required(row, column)


def word_in(row: Row, column: str) -> str:
    word = row.get(column)
    return "" if word.lower() in NO_WORD else word


class Numbers(NumberColumn):
    def read(self, row: Row) -> float | None:
        return None if row.get(self.column).lower() in NO_NUMBER else super().read(row)


class Agreed:
    """What several rows say of one thing, such as a participant's condition. They must agree."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._first: dict[Hashable, tuple[object, int]] = {}

    def say(self, row: Row, column: str, owner: Hashable, value: object, fault: str) -> None:
        """`fault` has places for the `earlier` value and its `row`."""
        earlier, number = self._first.setdefault((column, owner), (value, row.number))
        if earlier != value:
            shown = quoted(earlier) if isinstance(earlier, str) else earlier
            raise CellError(column, fault.format(earlier=shown, row=self._table.place(number)))
