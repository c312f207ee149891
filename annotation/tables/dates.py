"""Dates and times as spreadsheets and platforms spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from annotation.tables.cells import is_missing
from annotation.tables.table import CellError, Row, Table

# Three numbers whose order is not plain, as it is in 2024-09-23. A time or weekday may come first.
UNORDERED = re.compile(
    r"(?P<before>(?:\d\d?:[\d:]+\b)?\D*)"
    r"(?P<day>(\d\d?)(?P<mark>\. |[/. -])(\d\d?)(?P=mark)(\d{4}|\d\d))(?![\d:])"
)
# Seconds since 1970, or the milliseconds that pandas writes in JSON.
SINCE_1970 = re.compile(r"\d{10}(\d{3})?(\.\d+)?")
# Left to dateutil, GMT+2 would be two hours behind GMT. JavaScript adds the zone's long name.
AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
# Only short names with one meaning: CST is in both Chicago and China.
ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
ZONE_HOURS |= {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "EST": -5, "EDT": -4}
ADVICE = "Write dates as 2024-09-23 07:47, or leave the column out"


class DateColumn:
    """Reads a column's times, as UTC unless they name a zone.

    The column settles the order of day, month and year: it is the one that makes every value a
    date in the past. Where several do, `day_first` decides, for a column whose order is known.
    """

    def __init__(self, table: Table, column: str, day_first: bool = False) -> None:
        self.column = column
        found = filter(None, map(UNORDERED.match, table.values([column])))
        dates = {each["day"]: each for each in found}
        fits = [orders for each in dates.values() if (orders := set(_readings(each)))]
        self.orders = {"dmy", "mdy", "ymd"}.intersection(*fits)
        marks = {each["mark"].strip() for each in dates.values()}
        if "-" not in marks and len(self.orders) > 1:
            self.orders.discard("ymd")
        # No country writes the month first with dots.
        if "dmy" in self.orders and (day_first or marks == {"."}):
            self.orders = {"dmy"}
        self.known: dict[str, datetime | None] = {}

    def read(self, row: Row) -> datetime | None:
        value = row.get(self.column)
        if value not in self.known:
            try:
                self.known[value] = None if is_missing(value) else self._parse(value)
            except (ValueError, OverflowError):
                raise CellError(self.column, f"this is not a date. {ADVICE}") from None
        return self.known[value]

    def _parse(self, value: str) -> datetime:
        if since := SINCE_1970.fullmatch(value):
            return datetime.fromtimestamp(float(value) / (1000 if since[1] else 1), UTC)
        if found := UNORDERED.match(value):
            value = f"{self._day(found)}{value[found.end() :]} {found['before']}".strip()
        try:
            moment = datetime.fromisoformat(value)  # Far quicker, for a million rows.
        except ValueError:
            moment = self._parse_freely(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    def _parse_freely(self, value: str) -> datetime:
        from dateutil.parser import parse

        # A year of 1 shows that the value gave none.
        unsaid = datetime.combine(date.min, datetime.min.time())
        moment = parse(AROUND_OFFSET.sub("", value), default=unsaid, tzinfos=self._zone)
        # dateutil would supply a missing day, and read 24-Sep-60 as a day to come.
        is_whole = moment.year != unsaid.year and re.search(r"\d\D+\d", value)
        is_to_come = moment.year > datetime.now(UTC).year and str(moment.year) not in value
        if not is_whole or is_to_come or re.fullmatch(r"[\d.,]+", value):
            raise ValueError(value)
        return moment

    def _zone(self, name: str | None, offset: int | None) -> int | None:
        if name is None or offset:
            return offset
        if name not in ZONE_HOURS:
            raise CellError(self.column, f"the time zone {name} is not known. Write it as +02:00")
        return ZONE_HOURS[name] * 3600

    def _day(self, found: re.Match[str]) -> date:
        if not (readings := _readings(found)):
            raise CellError(self.column, f"this is not a date in the past. {ADVICE}")
        days = {readings[order] for order in self.orders}
        if not days:
            raise CellError(self.column, f"the column's dates are in different orders. {ADVICE}")
        if len(days) > 1:
            options = " or ".join(f"{day.day} {day:%B %Y}" for day in sorted(days))
            raise CellError(self.column, f"this could be {options}. {ADVICE}")
        return days.pop()


def _readings(found: re.Match[str]) -> dict[str, date]:
    """The day that each order of the numbers gives, where that is one in the past."""
    latest = datetime.now(UTC).date() + timedelta(days=1)
    readings = {}
    for order in ("dmy", "mdy", "ymd"):
        part = dict(zip(order, found.group(3, 5, 6), strict=True))
        year = int(part["y"]) + (2000 if len(part["y"]) == 2 else 0)
        with suppress(ValueError):
            day = date(year, int(part["m"]), int(part["d"]))
            if year > 1900 and day <= latest:
                readings[order] = day
    return readings
