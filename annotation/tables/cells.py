"""Ids, labels and flags, from the text of a cell."""

import re
from collections.abc import Iterable

from annotation.tables.columns.header import plain_name
from annotation.tables.table import CellError, Row

# How R, pandas and databases write a gap. In ids and wording these are ordinary values.
MISSING = {"", "na", "n/a", "#n/a", "nan", "<na>", "nat", "null", "none", "\\n"}
FLAGS = dict.fromkeys(["1", "true", "yes", "y", "t", "wahr", "vrai", "verdadero"], True)
FLAGS |= dict.fromkeys(["0", "false", "no", "n", "f", "falsch", "faux", "falso"], False)

# Not three zeros: 1,000 and 1.000 may be a thousand.
WHOLE_AS_DECIMAL = re.compile(r"([0-9]+)[.,](?:00?|0{4,})")
ROUNDED_BY_SPREADSHEET = re.compile(r"[0-9]([.,][0-9]+)?[eE]\+[0-9]+")
CONTROL = re.compile(r"[\x00-\x1f]")


def required(row: Row, column: str) -> str:
    if column not in row.cells:
        raise CellError(column, "the cell is empty")
    return row.cells[column]


def label(row: Row, column: str, max_length: int) -> str:
    """A short text, which may be blank."""
    value = row.get(column)
    if len(value) > max_length:
        raise CellError(column, f"it is {len(value):,} characters long; the most is {max_length}")
    return value


def key(row: Row, column: str, max_length: int) -> str:
    """An id, which may be blank."""
    value = label(row, column, max_length)
    if value.isalnum():
        return value
    if ROUNDED_BY_SPREADSHEET.fullmatch(value):
        raise CellError(column, "a spreadsheet has rounded this id. Format the column as text")
    if value == "#N/A":
        raise CellError(column, "a spreadsheet put this error in place of the id")
    if CONTROL.search(value):
        raise CellError(column, "an id cannot hold a line break, a tab or a control character")
    return value


def is_missing(value: str) -> bool:
    return value.lower() in MISSING


def flag(row: Row, column: str) -> bool | None:
    value = row.get(column).lower()
    if value in FLAGS:
        return FLAGS[value]
    if value in MISSING:
        return None
    if (whole := WHOLE_AS_DECIMAL.fullmatch(value)) and whole[1] in FLAGS:
        return FLAGS[whole[1]]
    raise CellError(column, "use 1 or 0, or TRUE or FALSE")


class Choices:
    """Reads one of a fixed set of values, given as the value or its label."""

    def __init__(self, choices: Iterable[tuple[str, object]]) -> None:
        labels = dict(choices)
        self.listed = ", ".join(labels)
        self.values = {plain_name(str(name)): value for value, name in labels.items()}
        self.values |= {plain_name(value): value for value in labels}

    def read(self, row: Row, column: str) -> str:
        """The value, or "" where the cell gives none."""
        cell = row.get(column)
        if is_missing(cell):
            return ""
        value = self.values.get(cell) or self.values.get(plain_name(cell))
        if value is None:
            raise CellError(column, f"use one of {self.listed}")
        return value
