"""Ids, flags, numbers and dates."""

from datetime import UTC, datetime

import pytest

from annotation.tables import cells
from annotation.tables.dates import DateColumn
from annotation.tables.ids import doubtful_ids, loose, unify_ids
from annotation.tables.numbers import NumberColumn
from annotation.tables.table import CellError, Row, Table


def column(*values, delimiter=","):
    rows = [Row(number, {"x": value}) for number, value in enumerate(values, 2)]
    return Table({"x": "x"}, rows, delimiter=delimiter)


def first(reader, values, **options):
    table = column(*values, **options)
    return reader(table, "x").read(table.rows[0])


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["12.0", "13,00", "007", "NA"], ["12", "13", "007", "NA"]),
        (["1.0", "1.1"], ["1.0", "1.1"]),
        (["1", "1,000", "2.000"], ["1", "1,000", "2.000"]),
        (["Zoe\u0308", "Zo\u00eb"], ["Zo\u00eb", "Zo\u00eb"]),
    ],
)
def test_ids_get_one_spelling(typed, meant):
    table = column(*typed)
    unify_ids(table, ["x"])
    assert [row.get("x") for row in table.rows] == meant


@pytest.mark.parametrize(
    "alike", [("Ben", "ben"), ("007", "7"), ("a", "a."), ("1", "\uff11"), ("a", "a\u200b")]
)
def test_ids_that_look_alike_are_pointed_out(alike):
    listed = f"{alike[0]!r}, {alike[1]!r}"
    assert doubtful_ids(column("other", *alike), ["x"]) == [
        f"In 'x', ids that look alike were kept apart: {listed}."
    ]


def test_distinct_ids_raise_no_doubt():
    assert doubtful_ids(column("1.1", "11", "1", "-1", "10", "1-1"), ["x"]) == []


def test_names_match_loosely():
    assert loose("Fear  mongering") == loose("fear-mongering.") == loose("FEAR_MONGERING")


@pytest.mark.parametrize(
    ("value", "cause"),
    [("1.2E+11", "rounded"), ("#N/A", "error"), ("a\nb", "line break"), ("x" * 11, "most is 10")],
)
def test_a_damaged_id_is_refused(value, cause):
    with pytest.raises(CellError, match=cause):
        cells.key(column(value).rows[0], "x", 10)


def test_flags():
    table = column("1", "TRUE", "yes", "1.0", "0", "False", "0,0", "NA")
    assert [cells.flag(row, "x") for row in table.rows] == [*[True] * 4, *[False] * 3, None]
    with pytest.raises(CellError, match="use 1 or 0"):
        cells.flag(column("2").rows[0], "x")


@pytest.mark.parametrize(
    ("values", "delimiter", "number"),
    [
        (["12,5"], ";", 12.5),
        (["1.234"], ",", 1.234),
        (["1,234"], ";", 1.234),
        (["1,234", "2,5"], ",", 1.234),
        (["1,234.5"], ",", 1234.5),
        (["1.234,5"], ";", 1234.5),
        (["1 234"], ";", 1234),
        (["1e-05"], ",", 0.00001),
        (["NaN"], ",", None),
    ],
)
def test_numbers(values, delimiter, number):
    assert first(NumberColumn, values, delimiter=delimiter) == number


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["1,234", "2.5"], "decimals or thousands"),
        (["1.234", "2,5"], "decimals or thousands"),
        (["about 3"], "not a number"),
        (["1e999"], "too large"),
    ],
)
def test_an_unclear_number_is_refused(values, cause):
    with pytest.raises(CellError, match=cause):
        first(NumberColumn, values)


@pytest.mark.parametrize(
    "values",
    [
        ["2024-02-01 19:47"],
        ["2024-02-01T21:47:00+02:00"],
        ["2024-02-01T19:47:00Z"],
        ["01/02/2024 19:47", "23/09/2024 07:47"],
        ["2/1/24 7:47 PM", "9/23/24 7:47 AM"],
        ["01.02.2024 19:47"],
        ["1 Feb 2024 19:47"],
        ["February 1, 2024 19:47"],
        ["24-02-01 19:47", "24-09-30", "23-12-31"],
        ["Thu Feb 01 2024 20:47:00 GMT+0100 (Central European Standard Time)"],
        ["Thu Feb 01 19:47:00 +0000 2024"],
        ["1706816820000"],
        ["1706816820.0"],
        ["Thu 01/02/2024 19:47", "Mon 23/09/2024 07:47"],
        ["19:47 01/02/2024", "07:47 23/09/2024"],
        ["1. 2. 2024 19:47"],
    ],
)
def test_dates(values):
    assert first(DateColumn, values) == datetime(2024, 2, 1, 19, 47, tzinfo=UTC)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["01/02/2024"], "could be 2 January 2024 or 1 February 2024"),
        (["23/09/2024", "09/23/2024"], "in different orders"),
        (["24-09-23"], "could be 24 September 2023 or 23 September 2024"),
        (["2024-02-01 19:47 IST"], "time zone IST is not known"),
        (["19:47"], "not a date"),
        (["Sep 2024"], "not a date"),
        (["24-Sep-60"], "not a date"),
        (["01 02 2024"], "could be 2 January 2024 or 1 February 2024"),
        (["2024-02-30"], "not a date"),
        (["45558.3"], "not a date"),
    ],
)
def test_an_unclear_date_is_refused(values, cause):
    with pytest.raises(CellError, match=cause):
        first(DateColumn, values)
