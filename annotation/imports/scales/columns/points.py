"""A rating as it is typed: a number, a number with its label, or a label alone."""

import re
from collections.abc import Sequence

from annotation.defaults import five_points
from annotation.errors import InputError
from annotation.imports.scales.columns.values import NO_NUMBER, Numbers
from annotation.models import Scale
from annotation.tables.columns.layout import ChoiceNeededError
from annotation.tables.ids import loose
from annotation.tables.numbers import PLAIN
from annotation.tables.table import CellError, Row, Table, some

MAX_LABELS = 101
LARGEST = 1_000_000
# "4 - Agree" and "Agree (4)", but not "3 or 4".
WITH_LABEL = re.compile(r"(-?\d+)(?: ?[-\u2013=:.)(] ?| )[^\W\d_]\D*|[^\W\d_]\D*\((-?\d+)\)")


def read_labels(typed: str) -> list[str]:
    """From the lowest up, split by semicolons, or else by commas."""
    labels = [label.strip() for label in typed.split(";" if ";" in typed else ",") if label.strip()]
    if typed.strip() and not 2 <= len(set(map(loose, labels))) == len(labels) <= MAX_LABELS:
        raise InputError(
            f"Give 2 to {MAX_LABELS} different labels, from the lowest up, as in: Poor; Fair; Good"
        )
    return labels


class Points:
    def __init__(self, table: Table, columns: Sequence[str], labels: Sequence[str]) -> None:
        self.labels = list(labels)
        self.warnings: list[str] = []
        self._numbers = {column: Numbers(table, column) for column in columns}
        values = sorted(v for v in table.values(columns) if v.lower() not in NO_NUMBER)
        if values and not labels and not any(map(_has_number, values)):
            self._guess_labels(values)
        self._places = {loose(label): place for place, label in enumerate(self.labels)}
        self._place_of = {value: self._places.get(loose(value)) for value in table.values(columns)}
        # Such as "6 - Don't know", which is no sixth point.
        if both := [v for v in values if WITH_LABEL.fullmatch(v) and self._place_of[v] is None]:
            self.warnings.append(
                f"These were read by their numbers: {some(reversed(both))}. If one stands for no "
                "answer, empty its cells."
            )

    def fit(self, row: Row, scale: Scale) -> None:
        """Give the scale its labels and their ends, if the row uses one."""
        for column in self._numbers:
            if self._place_of.get(row.get(column)) is not None:
                self._label(scale, column)

    def read(self, row: Row, column: str, scale: Scale) -> float | None:
        value = row.get(column)
        if (place := self._place_of.get(value)) is not None:
            return (scale.lowest or 0) + place
        if found := not value[-1:].isdigit() and WITH_LABEL.fullmatch(value):
            point: float | None = float(found[1] or found[2])
        else:
            point = self._number(row, column)
        if point is not None and abs(point) > LARGEST:
            raise CellError(column, f"a rating lies between -{LARGEST:,} and {LARGEST:,}")
        return point

    def _number(self, row: Row, column: str) -> float | None:
        try:
            return self._numbers[column].read(row)
        except CellError as error:
            if not any(map(str.isalpha, row.get(column))):
                raise
            cause = f"this is not a number{', or one of the labels' * bool(self.labels)}"
            raise CellError(column, f"{cause}. Leave the cell empty for no answer") from error

    def _label(self, scale: Scale, column: str) -> None:
        steps = len(self.labels) - 1
        if scale.lowest is None:
            scale.lowest = 1 if scale.highest is None else scale.highest - steps
        if scale.highest not in (None, scale.lowest + steps):
            raise CellError(
                column,
                f"{len(self.labels)} labels do not fit a scale from {scale.lowest} to "
                f"{scale.highest}. Give a label, or the number, for every point",
            )
        scale.highest, scale.labels = scale.lowest + steps, self.labels

    def _guess_labels(self, words: list[str]) -> None:
        """Only our own, since others leave their order or their number of points open."""
        self.labels = five_points()
        if not set(map(loose, words)) <= set(map(loose, self.labels)):
            raise ChoiceNeededError(
                f"The ratings are words: {some(words)}. List all the labels of their scale, from "
                "the lowest up.",
                "--labels",
                "LOWEST; NEXT; HIGHEST",
            )
        self.warnings.append(f"The ratings were read as five points: {some(self.labels)}.")


def _has_number(value: str) -> bool:
    return bool(PLAIN.match(value) or WITH_LABEL.fullmatch(value))
