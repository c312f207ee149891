import io
import zipfile
from datetime import UTC, datetime

import pytest
from openpyxl import Workbook

from annotation.errors import InputError
from annotation.tables.columns.layout import Layout
from annotation.tables.formats import workbook
from annotation.tables.reading import read_table
from tests.annotation.tables.files import saved, xlsx_file

HEADER = ["id", "value"]


def read(content):
    return read_table(content, "file.xlsx", Layout(("id", "value")))


def with_sheet_edits(content, edits):
    """The workbook with parts of its first sheet's XML replaced."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            if name.endswith("sheet1.xml"):
                part = part.replace(b"<v />", b"<v/>").replace(b"<v></v>", b"<v/>")
                for before, after in edits.items():
                    assert before in part
                    part = part.replace(before, after)
            new.writestr(name, part)
    return result.getvalue()


def test_typed_cells_read_as_their_user_sees_them():
    book = Workbook()
    moment = datetime(2024, 2, 1, 7, 47, tzinfo=UTC).replace(tzinfo=None)
    for row in [HEADER, [7, 12.0], [8, 1.25], [9, True], [10, moment]]:
        book.active.append(row)
    book.active["A2"].number_format = "000"
    assert [list(row.cells.values()) for row in read(saved(book)).rows] == [
        ["007", "12"],
        ["8", "1.25"],
        ["9", "TRUE"],
        ["10", "2024-02-01T07:47:00"],
    ]


def test_formulas_give_their_saved_results():
    content = with_sheet_edits(
        xlsx_file([HEADER, [1, "a"], [2, "=1+1"], [3, "b"], [4, "=A9"]]),
        {b"1+1</f><v/>": b"1+1</f><v>2</v>", b'<c r="B5">': b'<c r="B5" t="str">'},
    )
    table = read(content)
    assert [row.get("value") for row in table.rows] == ["a", "2", "b", ""]
    assert "has formulas, first in row 3" in table.warnings[0]


def test_a_formula_with_no_saved_result_is_not_read_as_empty():
    with pytest.raises(InputError, match=r"Row 3, column 'value'.*no saved result"):
        read(xlsx_file([HEADER, [1, "a"], [2, "=1+1"]]))


def test_rows_past_a_wrongly_stated_size_are_read():
    content = with_sheet_edits(xlsx_file([HEADER, [1, "a"], [2, "b"]]), {b"A1:B3": b"A1:A1"})
    assert [row.get("value") for row in read(content).rows] == ["a", "b"]


def test_the_sheet_with_the_columns_is_read_and_the_others_are_named():
    table = read(xlsx_file([["id", "valeu"], [1, "a"]], Data=[HEADER, [2, "b"]], Blank=[]))
    assert [row.get("value") for row in table.rows] == ["b"]
    assert table.warnings == ["Only the sheet 'Data' was read, and not 'Sheet'."]


def test_two_fitting_sheets_are_refused():
    with pytest.raises(InputError, match="'Sheet', 'More' all hold such a table"):
        read(xlsx_file([HEADER, [1, "a"]], More=[HEADER, [2, "b"]]))


def test_a_cut_workbook_is_refused():
    with pytest.raises(InputError, match="damaged"):
        read(xlsx_file([HEADER, [1, "a"]])[:-100])


def test_the_unpacked_size_is_limited(monkeypatch):
    content = xlsx_file([HEADER, [1, "a" * 30_000]])
    monkeypatch.setattr(workbook, "MAX_UNPACKED_BYTES", len(content) * 2)
    with pytest.raises(InputError, match="unpacks to over"):
        read(content)
