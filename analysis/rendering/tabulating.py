"""Tables and phrases from the rows of a run's JSON report, in which a gap is None."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from analysis import phrases
from analysis.conventions import SIGNIFICANCE
from analysis.document import Column, Table

Row = Mapping[str, Any]
# A column's title, how to print a row's cell, and whether it is a number.
Field = tuple[str, Callable[[Row], str], bool]

MAX_OPEN_ROWS = 20


def table(title: str, rows: Iterable[Row], *fields: Field, collapsed: bool = False) -> Table:
    cells = tuple(tuple(show(row) for _, show, _ in fields) for row in rows)
    columns = tuple(Column(heading, numeric) for heading, _, numeric in fields)
    return Table(title, columns, cells, collapsed=collapsed or len(cells) > MAX_OPEN_ROWS)


def text(title: str, key: str, names: Mapping[Any, str] | None = None) -> Field:
    return title, lambda row: (names or {}).get(row[key], str(row[key] or "")), False


def whole(title: str, key: str) -> Field:
    return title, lambda row: phrases.MISSING if row[key] is None else f"{row[key]:,}", True


def decimal(title: str, key: str, digits: int = 1) -> Field:
    return title, lambda row: phrases.number(or_nan(row[key]), digits), True


def share(title: str, key: str) -> Field:
    return title, lambda row: phrases.percent(or_nan(row[key])), True


def p_value(title: str, key: str) -> Field:
    return title, lambda row: phrases.p_value(or_nan(row[key])), True


def interval(digits: int = 1) -> Field:
    return "95% interval", lambda row: span(row, digits), True


def span(row: Row, digits: int = 1) -> str:
    if row["low"] is None:
        return phrases.MISSING
    return f"{phrases.number(row['low'], digits)} to {phrases.number(row['high'], digits)}"


def mean_and_sd(row: Row, digits: int = 1) -> str:
    mean = phrases.number(or_nan(row["mean"]), digits)
    return mean if row["sd"] is None else f"{mean} ± {phrases.number(row['sd'], digits)}"


def or_nan(value: float | None) -> float:
    return math.nan if value is None else value


def where(rows: Sequence[Row], **values: object) -> list[Row]:
    return [row for row in rows if all(row[key] == value for key, value in values.items())]


def is_significant(p: float | None) -> bool:
    return p is not None and p < SIGNIFICANCE
