import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.errors import InputError
from annotation.tables import limits
from annotation.tables.columns.layout import Layout
from annotation.tables.reading import read_table
from tests.annotation.tables.files import csv_file, json_lines_file, xlsx_file

LAYOUT = Layout(("claim", "text"), ("style",), aliases={"reply": "text"}, ignored=("serial",))
HEADER = ["claim", "text", "style"]
BODY = [["007", 'A café, "open";\nlate', "NA"], ["2", "Plain", ""]]
ROWS = [HEADER, *BODY]
EXPECTED = [
    {"claim": "007", "text": 'A café, "open";\nlate', "style": "NA"},
    {"claim": "2", "text": "Plain"},
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in BODY]

FORMS = {
    "plain": csv_file(ROWS),
    "byte-order mark": csv_file(ROWS, "utf-8-sig"),
    "UTF-16 with tabs": csv_file(ROWS, "utf-16", delimiter="\t"),
    "unmarked UTF-16": csv_file(ROWS, "utf-16-be"),
    "semicolons": csv_file(ROWS, delimiter=";"),
    "sep line": b"sep=|\n" + csv_file(ROWS, delimiter="|"),
    "CR line ends": csv_file(ROWS).replace(b"\r\n", b"\r"),
    "header spelling": csv_file([[" CLAIM ", "Reply", "Style"], *BODY]),
    "column order": csv_file([row[::-1] for row in ROWS]),
    "title and empty rows": csv_file([["My texts"], [], HEADER, BODY[0], ["", "", ""], BODY[1]]),
    "delimiter after rows": csv_file([HEADER, *([*row, ""] for row in BODY)]),
    "delimiter after header": csv_file([[*HEADER, ""], *BODY]),
    "index column": csv_file([["", *HEADER], ["0", *BODY[0]], ["1", *BODY[1]]]),
    "expected extra column": csv_file([["serial", *HEADER], ["0", *BODY[0]], ["1", *BODY[1]]]),
    "joined files": csv_file([HEADER, BODY[0]]) + csv_file([HEADER, BODY[1]], "utf-8-sig"),
    "xlsx": xlsx_file([["My texts"], *ROWS]),
    "JSON": json.dumps(RECORDS).encode(),
    "wrapped JSON": json.dumps({"version": 1, "rows": RECORDS}).encode(),
    "JSON Lines": json_lines_file(ROWS),
}


def read(content, filename="file.csv"):
    return read_table(content, filename, LAYOUT)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_cells(form):
    table = read(FORMS[form])
    assert [row.cells for row in table.rows] == EXPECTED
    assert table.warnings == []


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    assert [row.number for row in read(FORMS["title and empty rows"]).rows] == [4, 6]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (csv_file(ROWS, "cp1252"), "If 'café' looks wrong"),
        (csv_file([[*HEADER, "stlye"], *([*row, "x"] for row in BODY)]), "left out: 'stlye'"),
        (csv_file([["Title"], ["1", "Sorted up", ""], *ROWS]), "look like data: 2."),
        (xlsx_file([["1", "Sorted up"], *ROWS]), "look like data: 1."),
    ],
    ids=["encoding", "column", "rows above", "xlsx rows above"],
)
def test_what_is_assumed_or_left_out_is_said(content, warning):
    table = read(content)
    assert [row.cells for row in table.rows] == EXPECTED
    assert len(table.warnings) == 1
    assert warning in table.warnings[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "The file is empty"),
        (b"claim,text\n", "a header and no rows"),
        (b"claim,txt\n1,a\n", "no column 'text'. It has 'claim', 'txt'"),
        (b"claim,text,reply\n1,a,b\n", "Row 1: the column 'text' and the column 'reply' both give"),
        (b"claim,text\n1,a\n1,b, c\n", "Row 3 has 3 cells, not 2. Put a cell that holds ','"),
        (b"claim,text,style\n1,a, b,\n1,c,\n1,d,\n", "^Row 2 has 4 cells, not 3[^\n]*$"),
        (b"claim,text,style,\n1,a,b,\n1,b,\n", "^Row 3 has 3 cells, not 4.$"),
        (b"claim,text\n1,a\n1\n", "Row 3 has 1 cell, not 2"),
        (b"claim,text,\n1,a,b\n", "Row 2: 'b' stands in a column with no header"),
        (b"claim,text\n1,a\ntext,claim\nb,2\n", "Row 3 is a second header"),
        (b'claim,text\n1,a\n1,"b\n1,c\n', "Row 3: a quote .* never closed"),
        (b'claim,text\n1,"b" c\n', "Row 2: a quote .* not closed at the end of its cell"),
        (b"claim,text\n1,a\0b\n", "Row 2, column 'text'.*NUL"),
        (b"claim,text\n1,#NAME?\n", "Row 2, column 'text', value '#NAME.': a spreadsheet"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "Line 1 is not utf-8 text. If the file is a table"),
        (b"\xd0\xcf\x11\xe0rest", "old .xls workbook"),
        (b'{"claim": 1, "text": "a"}\n{"claim": 1,\n', "Line 3, character 1: not valid JSON"),
        (b'[{"claim": 1, "text": "a"}, 4]', "Item 2 is not an object"),
        (b'[{"claim": 1, "text": "a", "text": "b"}]', "Item 1: the key 'text' is a duplicate"),
        (b'[{"claim": 1, "text": "\\ud83d"}]', "Item 1, column 'text'.*broken character"),
    ],
)
def test_a_malformed_file_is_refused_with_its_place_and_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_several_faults_are_listed_and_the_rest_counted():
    rows = [["claim", "text"], *(["1", f"{number}\0"] for number in range(25))]
    with pytest.raises(InputError) as refusal:
        read(csv_file(rows))
    lines = str(refusal.value).splitlines()
    assert [line.split(",")[0] for line in lines[:-1]] == [f"Row {n}" for n in range(2, 12)]
    assert lines[-1] == "... and 15 more."


def test_json_numbers_stay_as_typed():
    table = read(b'[{"claim": 1.10, "text": 12345678901234567890, "style": NaN}]')
    assert table.rows[0].cells == {"claim": "1.10", "text": "12345678901234567890"}


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_ROWS", 2), ("MAX_FILE_BYTES", len(FORMS["plain"])), ("MAX_CELL_LENGTH", 20)],
)
def test_a_file_is_read_up_to_each_limit(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert len(read(FORMS["plain"]).rows) == 2
    monkeypatch.setattr(limits, limit, value - 1)
    with pytest.raises(InputError, match=r"over the limit|holds up to"):
        read(FORMS["plain"])


def test_deep_json_is_refused():
    with pytest.raises(InputError, match="nested too deeply"):
        read(b"[" * 100_000, "file.json")


@pytest.mark.parametrize("form", ["plain", "UTF-16 with tabs", "xlsx", "JSON"])
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(form, data):
    content = FORMS[form]
    start = data.draw(st.integers(0, len(content)))
    end = start + data.draw(st.integers(0, 20))
    with suppress(InputError):
        assert read(content[:start] + data.draw(st.binary(max_size=4)) + content[end:]).rows
