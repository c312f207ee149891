"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from annotation.errors import InputError
from annotation.tables.header import column_names, is_header, plain_name
from annotation.tables.limits import MAX_COLUMNS
from annotation.tables.table import Layout, Record, quoted


class Members(tuple[tuple[str, Any], ...]):
    """An object's keys and values. A dict would hide a repeated key."""


# Numbers stay as typed. pandas writes a missing value as NaN.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
)


def json_records(text: str, layout: Layout) -> tuple[Iterator[Record], str]:
    """A header made of all keys and then the records, and what a record is called."""
    documents = list(_documents(text))
    items = _listed_items(documents[0][1], layout) if len(documents) == 1 else None
    if items is None:
        return _records(documents, layout, "Line"), "Line"
    return _records(list(enumerate(items, 1)), layout, "Item"), "Item"


def _documents(text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value with the line that it starts on."""
    line, start, end = 1, 0, 0
    while True:
        while text[end : end + 1].isspace():
            end += 1
        if end == len(text):
            return
        line += text.count("\n", start, end)
        start = end
        try:
            document, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno}, character {error.colno}: not valid JSON ({error.msg})."
            ) from error
        except RecursionError as error:
            raise InputError(f"Line {line}: the JSON is nested too deeply.") from error
        yield line, document


def _listed_items(document: Any, layout: Layout) -> list[Any] | None:
    """The items of `[...]` or of a wrapper such as `{"rows": [...]}`."""
    if isinstance(document, Members):
        if is_header([key for key, _ in document], layout):
            return None
        lists = [value for _, value in document if isinstance(value, list)]
        return lists[0] if len(lists) == 1 else None
    return document if isinstance(document, list) else None


def _records(items: list[tuple[int, Any]], layout: Layout, unit: str) -> Iterator[Record]:
    header: list[str] = []
    by_name: dict[str, int] = {}
    by_key: dict[str, int] = {}
    for number, item in items:
        if not isinstance(item, Members):
            raise InputError(f'{unit} {number} is not an object such as {{"claim": ...}}.')
        for key, _ in item:
            if key not in by_key:
                by_key[key] = by_name.setdefault(plain_name(key), len(header))
                if by_key[key] == len(header):
                    header.append(key)
        if len(header) > MAX_COLUMNS:
            raise InputError(f"{unit} {number}: the file has over {MAX_COLUMNS} different keys.")
    yield 1, header
    names = column_names(header, layout)
    for number, item in items:
        cells: dict[int, str] = {}
        for key, value in item:
            if by_key[key] in cells:
                raise InputError(f"{unit} {number}: the key {quoted(key)} is a duplicate.")
            if names[by_key[key]] and isinstance(value, list | Members):
                raise InputError(
                    f"{unit} {number}, column {quoted(key)}: give one value, not a list or object."
                )
            cells[by_key[key]] = value if isinstance(value, str) else _literal(value)
        yield number, [cells.get(index, "") for index in range(len(header))]


def _literal(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else ""
