import csv

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from openpyxl import load_workbook

from annotation.errors import InputError
from annotation.tables.columns.layout import Layout
from annotation.tables.reading import read_table
from annotation.tables.writing import csv_lines, write_table

FORMULAS = ["=1+1", "+1", "-a", "@a"]
AWKWARD = st.text("=+-@'\",;\t\n _x0Aé🙂\x0b\u2028", min_size=1).map(str.strip).filter(bool)


def rows_of(texts):
    return [{"id": number, "text": text} for number, text in enumerate(texts)]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "jsonl"])
@given(texts=st.lists(AWKWARD, min_size=1, max_size=8))
@example(texts=["=1+1", "'=1+1", "''=1", "-5", "'-5", "_x000A_", "_x005F_", "#N/A", "007", "NA"])
def test_written_text_reads_back_unchanged(tmp_path_factory, ending, texts):
    path = tmp_path_factory.getbasetemp() / f"awkward.{ending}"
    write_table(["id", "text"], rows_of(texts), path)
    table = read_table(path.read_bytes(), path.name, Layout(("id", "text")))
    assert [row.get("text") for row in table.rows] == texts


def test_csv_guards_formulas_and_leaves_numbers():
    lines = csv_lines(["text"], rows_of([*FORMULAS, "-5", -2.5]))
    assert [row[0] for row in csv.reader(lines)][1:] == ["'=1+1", "'+1", "'-a", "'@a", "-5", "-2.5"]


def test_xlsx_stores_formulas_as_text(tmp_path):
    write_table(["text"], rows_of(FORMULAS), tmp_path / "out.xlsx")
    cells = load_workbook(tmp_path / "out.xlsx").active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in FORMULAS]


def test_a_csv_file_tells_excel_that_it_is_utf8(tmp_path):
    write_table(["text"], rows_of(["é"]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == b"\xef\xbb\xbftext\r\n\xc3\xa9\r\n"


def test_a_failed_export_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.xlsx"
    path.write_text("earlier")
    with pytest.raises(InputError, match="too long for an xlsx cell"):
        write_table(["text"], rows_of(["fine", "a" * 40_000]), path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "cause"), [("out.txt", "end its name with"), ("absent/out.csv", "No such file")]
)
def test_a_bad_path_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_table(["text"], [], tmp_path / name)
    assert list(tmp_path.iterdir()) == []
