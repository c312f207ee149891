"""JSON and JSON Lines."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from annotation.errors import InputError
from annotation.tables.columns.header import Matcher, plain_name
from annotation.tables.columns.layout import SYSTEM
from annotation.tables.formats.json_layouts import Members, items_of
from annotation.tables.limits import MAX_COLUMNS, MAX_JSON_DEPTH
from annotation.tables.table import Record, quoted

# Numbers stay as typed. pandas writes a missing value as NaN.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members,
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
)


@dataclass
class Fields:
    """An object's values by their paths, such as `user.name`."""

    values: dict[str, str] = field(default_factory=dict)
    # Each entry of a list has fields of its own.
    lists: dict[str, list["Fields"]] = field(default_factory=dict)

    def paths(self) -> Iterator[str]:
        yield from self.values
        for entries in self.lists.values():
            for entry in entries:
                yield from entry.paths()


def json_records(text: str, matcher: Matcher) -> tuple[Iterator[Record], str]:
    """A header made of all keys and then the records, and what a record is called."""
    documents = list(_documents(text))
    items = items_of(documents[0][1], matcher) if len(documents) == 1 else None
    if items is None:
        return _records(documents, matcher, "Line"), "Line"
    return _records(list(enumerate(items, 1)), matcher, "Item"), "Item"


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


def _records(items: list[tuple[int, Any]], matcher: Matcher, unit: str) -> Iterator[Record]:
    paths: dict[str, None] = {}
    for number, item in items:
        paths |= dict.fromkeys(_flatten(item, f"{unit} {number}").paths())
    spelling = {plain_name(path): path for path in reversed(paths)}
    # A platform's export can have thousands of nested fields. Those near the top matter.
    header = sorted(
        (path for path in paths if spelling[plain_name(path)] == path),
        key=lambda path: path.count("."),
    )
    if len(header) > MAX_COLUMNS and "." not in header[MAX_COLUMNS]:
        raise InputError(f"The file has over {MAX_COLUMNS} different keys.")
    header = header[:MAX_COLUMNS]
    if not any(map(str.strip, header)):
        raise InputError("The file is empty.")
    yield 1, header
    column = {path: spelling[plain_name(path)] for path in paths}
    named = dict(zip(header, matcher.names(header), strict=True))
    wording = ("text", SYSTEM, *matcher.layout.wording)
    used = {path: name in wording for path in paths if (name := named.get(column[path]))}
    for number, item in items:
        place = f"{unit} {number}"
        for values in _rows(_flatten(item, place), used, place):
            cells = {column[path]: value for path, value in values.items()}
            if any(cells[column[path]] != values[path] for path in used if path in values):
                raise InputError(f"{place}: two keys differ only in case or punctuation.")
            yield number, [cells.get(path, "") for path in header]


def _flatten(item: Any, place: str) -> Fields:
    if not isinstance(item, Members):
        raise InputError(f'{place} is not an object such as {{"claim": ...}}.')
    fields = Fields()
    for key, value in item:
        _add(fields, key, value, place, MAX_JSON_DEPTH)
    return fields


def _add(fields: Fields, path: str, value: Any, place: str, depth: int) -> None:
    if path in fields.values or path in fields.lists:
        raise InputError(f"{place}: the key {quoted(path)} is a duplicate.")
    if isinstance(value, str):
        fields.values[path] = value
    elif not isinstance(value, list | Members):
        fields.values[path] = "" if value is None else str(value).lower()
    elif depth and isinstance(value, Members):
        for key, inner in value:
            _add(fields, f"{path}.{key}", inner, place, depth - 1)
    elif depth:
        fields.lists[path] = entries = [Fields() for _ in value]
        for entry, inner in zip(entries, value, strict=True):
            _add(entry, path, inner, place, depth - 1)


def _rows(fields: Fields, used: dict[str, bool], place: str) -> Iterator[dict[str, str]]:
    """One row, or one for each entry of the list that holds a column in use.

    `used` says of each path in use whether it holds wording.
    """
    values, spread = dict(fields.values), []
    for path, entries in fields.lists.items():
        if used.get(path) and any(f"{path}.text" in entry.values for entry in entries):
            # One message, in the pieces of its formatting.
            pieces = (entry.values for entry in entries)
            values[path] = "".join(
                each.get(path) or each.get(f"{path}.text", "") for each in pieces
            )
        elif path in used and not used[path]:
            # Such as a persona's posts, which a table has one a line.
            values[path] = "\n".join(entry.values.get(path, "") for entry in entries)
        elif any(inner in used for entry in entries for inner in entry.paths()):
            spread.append(path)
        elif entries:
            # As an example for the preview.
            values |= entries[0].values
    if len(spread) > 1:
        raise InputError(
            f"{place}: the lists {quoted(spread[0])} and {quoted(spread[1])} cannot both give "
            "rows. Leave out the columns of one."
        )
    if not spread:
        yield values
    for entry in fields.lists[spread[0]] if spread else []:
        for inner in _rows(entry, used, place):
            yield values | inner
