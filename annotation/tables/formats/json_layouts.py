"""The ways in which one JSON document holds a table, among them those that pandas writes."""

from typing import Any

from annotation.errors import InputError
from annotation.tables.columns.header import Matcher


class Members(tuple[tuple[str, Any], ...]):
    """An object's keys and values. A dict would hide a repeated key."""


def items_of(document: Any, matcher: Matcher) -> list[Any] | None:
    """An object for each row, or None where the document is itself one row."""
    if isinstance(document, list):
        if document and all(isinstance(row, list) for row in document):
            return _under_header(document[0], document[1:])
        return document
    if not isinstance(document, Members) or not document:
        return None
    parts = dict(document)
    if _all(list, parts.get("columns"), parts.get("data")):
        return _under_header(parts["columns"], parts["data"])
    if _all(Members, *parts.values()):
        return _from_objects(document, matcher)
    lists = [value for value in parts.values() if isinstance(value, list)]
    if len(lists) == len(parts) and not any(isinstance(v, Members) for row in lists for v in row):
        if len(set(map(len, lists))) > 1:
            raise InputError("The JSON has a list for each column, but they differ in length.")
        return _under_header(list(parts), [list(row) for row in zip(*lists, strict=True)])
    # A wrapper, such as {"version": 1, "rows": [...]}.
    if len(lists) != 1 or matcher.fits(list(parts)):
        return None
    beside = [key for key, value in document if not isinstance(value, list)]
    inside = [key for row in lists[0][:1] if isinstance(row, Members) for key, _ in row]
    # Its keys count by their own names too, as they did when the preview listed the columns.
    has_columns = matcher.count(beside) or Matcher(matcher.layout).count(beside)
    return None if has_columns and not matcher.fits(inside) else lists[0]


def _from_objects(document: Members, matcher: Matcher) -> list[Members]:
    """pandas writes {column: {row: value}} by default, and {row: {column: value}} on request."""
    outer, inner = [key for key, _ in document], [key for key, _ in document[0][1]]

    def like_headers(keys: list[str]) -> tuple[int, bool, int]:
        return matcher.count(keys), not all(map(str.isdecimal, keys)), -len(keys)

    if like_headers(inner) > like_headers(outer):
        return [row for _, row in document]
    rows: dict[str, list[tuple[str, Any]]] = {}
    for column, cells in document:
        for row, value in cells:
            rows.setdefault(row, []).append((column, value))
    return list(map(Members, rows.values()))


def _under_header(header: list[Any], rows: list[Any]) -> list[Members]:
    for number, row in enumerate(rows, 1):
        if not isinstance(row, list) or len(row) != len(header):
            raise InputError(
                f"Item {number} is not a list of {len(header)} values, as the header is."
            )
    return [Members(zip(map(str, header), row, strict=True)) for row in rows]


def _all(kind: type, *values: Any) -> bool:
    return all(isinstance(value, kind) for value in values)
