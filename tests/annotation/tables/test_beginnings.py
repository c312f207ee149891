"""A preview reads only the beginning of a large file, wherever that happens to end."""

import json

import pytest

from annotation.imports.texts import LAYOUT
from annotation.tables.columns.layout import ReadOptions
from annotation.tables.formats import beginnings
from annotation.tables.reading import read_table

ITEMS = [{"claim": "Owls, all", "text": f"Ça va,\n🦉 {n}"} for n in range(200)]
CSV = "claim,text\n" + "".join(f'"{item["claim"]}","{item["text"]}"\n' for item in ITEMS)
FILES = {
    "csv": CSV.encode(),
    "utf-16": CSV.encode("utf-16"),
    "array": json.dumps(ITEMS).encode(),
    "indented": json.dumps({"version": 1, "data": ITEMS}, indent=1).encode(),
    "lines": "\n".join(map(json.dumps, ITEMS)).encode(),
}
FIRST = ReadOptions(first_rows=1000)


@pytest.mark.parametrize("form", FILES)
def test_the_first_rows_are_whole(form, monkeypatch):
    half = len(FILES[form]) // 2
    for size in range(half, half + 64, 3):
        monkeypatch.setattr(beginnings, "BEGINNING_BYTES", size)
        table = read_table(FILES[form], "mine", LAYOUT, FIRST)
        assert table.is_partial
        assert 90 < len(table.rows) < 110
        assert [row.cells for row in table.rows] == ITEMS[: len(table.rows)]


def test_json_by_columns_is_read_to_its_end(monkeypatch):
    monkeypatch.setattr(beginnings, "BEGINNING_BYTES", 500)
    columns = {name: {n: item[name] for n, item in enumerate(ITEMS)} for name in ITEMS[0]}
    table = read_table(json.dumps(columns).encode(), "mine.json", LAYOUT, FIRST)
    assert [row.cells for row in table.rows] == ITEMS


@pytest.mark.parametrize(("most", "is_partial"), [(199, True), (200, False)])
def test_empty_rows_do_not_make_a_file_large(most, is_partial):
    content = FILES["csv"] + b",\n" * 50
    assert read_table(content, "a", LAYOUT, ReadOptions(first_rows=most)).is_partial == is_partial


def test_a_field_that_the_preview_could_not_offer_is_pointed_out():
    content = json.dumps([*ITEMS, ITEMS[0] | {"status": "rejected"}]).encode()
    chosen = dict.fromkeys(LAYOUT.names, "") | {"claim": "claim", "text": "text"}
    table = read_table(content, "a", LAYOUT, ReadOptions(chosen, previewed=("claim", "text")))
    assert table.warnings == [
        "These were left out, since the rows in the preview lack them: 'status'."
    ]
