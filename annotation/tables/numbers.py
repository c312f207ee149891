"""Numbers with a decimal point or a decimal comma."""

import math
import re

from annotation.tables.cells import is_missing
from annotation.tables.table import CellError, Row, Table

PLAIN = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
GROUPED = re.compile(
    r"[+-]?[1-9][0-9]{0,2}(?P<group>[.,'\u2019\s])[0-9]{3}((?P=group)[0-9]{3})*"
    r"((?!(?P=group))[.,][0-9]+)?"
)
# 1,234 is a little over one in some countries and over a thousand in others.
EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")


class NumberColumn:
    """Reads a column's numbers. Its clear values settle the mark in those that are not."""

    def __init__(self, table: Table, column: str) -> None:
        self.column = column
        marks = {
            mark
            for value in table.values([column])
            if PLAIN.fullmatch(value) and not EITHER_WAY.fullmatch(value)
            for mark in ".,"
            if mark in value
        }
        # Spreadsheets split by semicolons where the comma is the decimal mark.
        self.decimal_marks = marks or {"," if table.delimiter == ";" else "."}
        self.known: dict[str, float | None] = {}

    def read(self, row: Row) -> float | None:
        value = row.get(self.column)
        if value not in self.known:
            self.known[value] = None if is_missing(value) else self._parse(value)
        return self.known[value]

    def _parse(self, value: str) -> float:
        if (unclear := EITHER_WAY.fullmatch(value)) and self.decimal_marks != {unclear[1]}:
            raise CellError(
                self.column,
                f"{unclear[1]!r} could mark decimals or thousands here. Write "
                f"{value}0 or {value.replace(unclear[1], '')}",
            )
        if not PLAIN.fullmatch(value):
            grouped = GROUPED.fullmatch(value)
            if not grouped:
                raise CellError(self.column, "this is not a number")
            value = value.replace(grouped["group"], "")
        number = float(value.replace(",", "."))
        if not math.isfinite(number):
            raise CellError(self.column, "this number is too large")
        return number
