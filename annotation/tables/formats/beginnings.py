"""The beginning of a large file, so that a preview need not read the rest."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise

from annotation.errors import InputError
from annotation.tables.table import Record

BEGINNING_BYTES = 4_000_000


def beginning(content: bytes) -> bytes:
    """It ends between two characters, in every encoding."""
    if len(content) <= BEGINNING_BYTES:
        return content
    end = max(content.rfind(mark, 0, BEGINNING_BYTES) for mark in (b"\n", b"\r", b","))
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        end -= end % 4
        # Not inside a character that takes two units.
        return content[:end].decode("utf-16", "ignore").encode("utf-16")
    return content[:end] if end > 0 else content


def whole_records(records: Iterator[Record]) -> Iterator[Record]:
    """Without the last, which was cut short, perhaps inside its quotes."""
    with suppress(InputError):
        yield from (record for record, _ in pairwise(records))


def whole_items(text: str) -> str:
    """JSON that was cut short, closed after its last whole item. "" if it lists no items."""
    from pydantic_core import from_json

    with suppress(ValueError):
        from_json(text.lstrip().partition("\n")[0])
        return text.rpartition("\n")[0]  # JSON Lines.
    with suppress(ValueError):
        items = document = from_json(text, allow_partial=True)
        if isinstance(document, dict):
            items = next(reversed(document.values()), None)
        if isinstance(items, list) and len(items) > 1 and isinstance(items.pop(), dict):
            return json.dumps(document)
    return ""
