"""The table builder, for a frame or for the rows of a JSON report, in which a gap is None."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from analysis import phrases
from analysis.conventions import SIGNIFICANCE
from analysis.document import Column, Table

if TYPE_CHECKING:
    import pandas as pd

# A longer table starts folded away.
MAX_OPEN_ROWS = 20
MAX_OPEN_FRAME_ROWS = 12


@dataclass(frozen=True)
class KeyField:
    """A column that shows one key of each row, and keeps its unrounded value for CSV."""

    title: str
    source: str
    # How to print it, if it is a number.
    as_text: Callable[[Any], str] | None = None


Row = Mapping[str, Any]
# For any other column: its title, how to print a row's cell, and whether it is a number.
Field = KeyField | tuple[str, Callable[[Row], str], bool]


def table(title: str, rows: Iterable[Row], *fields: Field, collapsed: bool = False) -> Table:
    rows = list(rows)
    filled = [_filled(field, rows) for field in fields]
    return Table(
        title,
        tuple(column for column, _, _ in filled),
        tuple(zip(*(cells for _, cells, _ in filled), strict=True)),
        collapsed=collapsed or len(rows) > MAX_OPEN_ROWS,
        values=tuple(zip(*(values for _, _, values in filled), strict=True)),
    )


def frame_table(
    title: str, frame: "pd.DataFrame", *fields: Field, collapsed: bool = False
) -> Table:
    # Far quicker than to_dict("records") on the thousands of small tables of a large study.
    names = list(frame.columns)
    rows = (dict(zip(names, row, strict=True)) for row in frame.to_numpy(dtype=object).tolist())
    return table(title, rows, *fields, collapsed=collapsed or len(frame) > MAX_OPEN_FRAME_ROWS)


def _filled(field: Field, rows: Sequence[Row]) -> tuple[Column, list[str], list[Any]]:
    """Its heading, its cells as shown, and their values."""
    if not isinstance(field, KeyField):
        title, show, numeric = field
        cells = [show(row) for row in rows]
        return Column(title, numeric), cells, cells
    values, as_text = [row[field.source] for row in rows], field.as_text or str
    return (
        Column(field.title, numeric=field.as_text is not None),
        [phrases.MISSING if value is None else as_text(value) for value in values],
        # NaN alone differs from itself.
        [value if value == value else None for value in values],
    )


def text(title: str, key: str, names: Mapping[Any, str] | None = None) -> Field:
    return title, lambda row: (names or {}).get(row[key], str(row[key] or "")), False


def whole(title: str, key: str) -> Field:
    return KeyField(title, key, phrases.whole_number)


def decimal(title: str, key: str, digits: int = 1) -> Field:
    return KeyField(title, key, partial(phrases.number, digits=digits))


def share(title: str, key: str) -> Field:
    return KeyField(title, key, phrases.percent)


def p_value(title: str, key: str) -> Field:
    return KeyField(title, key, phrases.p_value)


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
