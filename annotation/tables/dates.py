"""Dates and times as spreadsheets spell them."""

import re
from datetime import UTC, datetime

from django.utils.dateparse import parse_datetime
from django.utils.dates import MONTHS

from annotation.tables.cells import is_missing
from annotation.tables.table import CellError, Row, Table

YEAR = r"(?P<year>\d{4}|\d\d)"
TIME = r"(?:(?:,?\s+|T)(?P<time>.+))?"
YEAR_LAST = re.compile(rf"(?P<a>\d\d?)(?P<mark>[/.-])(?P<b>\d\d?)(?P=mark){YEAR}{TIME}")
CLEAR_FORMS = [
    re.compile(rf"(?P<year>\d{{4}})[/.-](?P<month>\d\d?)[/.-](?P<day>\d\d?){TIME}"),
    re.compile(rf"(?P<day>\d\d?)[ -](?P<month>[A-Za-z]{{3,9}})\.?,?[ -]{YEAR}{TIME}"),
    re.compile(rf"(?P<month>[A-Za-z]{{3,9}})\.? (?P<day>\d\d?),? {YEAR}{TIME}"),
]
TWELVE_HOUR = re.compile(r"(0?[1-9]|1[0-2])(:[\d:.]+)\s*([AP])M", re.IGNORECASE)
ISO_HINT = "Write dates as 2024-09-23 07:47"


class DateColumn:
    """Reads a column's times, as UTC unless they name a zone.

    One value such as 23/09/2024 settles whether 01/02/2024 starts with its day. Without one,
    `day_first` does, for a column whose order is known.
    """

    def __init__(self, table: Table, column: str, day_first: bool = False) -> None:
        self.column = column
        dates = [found for value in table.values([column]) if (found := YEAR_LAST.fullmatch(value))]
        self.day_first = any(int(date["a"]) > 12 >= int(date["b"]) for date in dates)
        self.month_first = any(int(date["b"]) > 12 >= int(date["a"]) for date in dates)
        if not self.month_first:
            # No country writes the month first with dots.
            self.day_first |= day_first or all(date["mark"] == "." for date in dates)
        self.known: dict[str, datetime | None] = {}

    def read(self, row: Row) -> datetime | None:
        value = row.get(self.column)
        if value not in self.known:
            try:
                self.known[value] = None if is_missing(value) else self._parse(value)
            except (ValueError, OverflowError):
                raise CellError(self.column, f"this is not a date. {ISO_HINT}") from None
        return self.known[value]

    def _parse(self, value: str) -> datetime:
        if found := YEAR_LAST.fullmatch(value):
            day, month = self._day_and_month(found["a"], found["b"])
        elif found := next(filter(None, (form.fullmatch(value) for form in CLEAR_FORMS)), None):
            day, month = found["day"], found["month"]
        else:
            raise ValueError(value)
        year = found["year"] if len(found["year"]) == 4 else f"20{found['year']}"
        moment = parse_datetime(f"{year}-{_month(month):02}-{int(day):02} {_time(found['time'])}")
        if moment is None:
            raise ValueError(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    def _day_and_month(self, first: str, second: str) -> tuple[str, str]:
        if self.day_first and self.month_first:
            raise CellError(
                self.column, f"some dates start with the day and some with the month. {ISO_HINT}"
            )
        if not self.day_first and not self.month_first and int(first) != int(second):
            raise CellError(self.column, f"the day could come first or second. {ISO_HINT}")
        return (second, first) if self.month_first else (first, second)


def _month(name: str) -> int:
    if name.isdecimal():
        return int(name)
    for number, full_name in MONTHS.items():
        if full_name.lower().startswith(name.lower()):
            return number
    raise ValueError(name)


def _time(text: str | None) -> str:
    text = (text or "00:00").removesuffix("UTC").strip()
    if clock := TWELVE_HOUR.fullmatch(text):
        return f"{int(clock[1]) % 12 + (12 if clock[3] in 'pP' else 0):02}{clock[2]}"
    return text
