"""Techniques and styles, by the key or name that a file gives."""

from typing import Generic, TypeVar

from annotation.models import Style, Technique, Topic
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.table import CellError, Row, some

NAME_LENGTH = 200

Entry = TypeVar("Entry", Technique, Style)


def loose(name: str) -> str:
    """`Fear mongering`, `fear-mongering` and `fear_mongering` are one name."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split())


class Categories(Generic[Entry]):
    """One of a topic's lists. It grows by the entries that a file names."""

    def __init__(self, model: type[Entry], topic: Topic) -> None:
        self.model: type[Entry] = model
        self.topic = topic
        self.by_key: dict[str, Entry] = {}
        self.by_name: dict[str, list[Entry]] = {}
        self.added: list[Entry] = []
        for entry in model._default_manager.filter(topic=topic):
            self._remember(entry)

    def read(self, row: Row, column: str) -> Entry | None:
        value = cells.label(row, column, KEY_LENGTH)
        if not value:
            return None
        if value in self.by_key:
            return self.by_key[value]
        matches = self.by_name.get(loose(value), [])
        if len(matches) > 1:
            keys = some(entry.key for entry in matches)
            raise CellError(column, f"several entries have this name. Use one of the ids {keys}")
        if matches:
            return matches[0]
        name = cells.label(row, f"{column}_name", NAME_LENGTH)
        if not name:
            name = f"{self.model.__name__} {value}" if value.isdecimal() else value
        entry = self.model._default_manager.create(topic=self.topic, key=value, name=name)
        self._remember(entry)
        self.added.append(entry)
        return entry

    def warnings(self) -> list[str]:
        """New entries that may be slips: additions to a list in use, and R's `NA`."""
        kind = self.model._meta.verbose_name
        keys = [entry.key for entry in self.added]
        if keys and len(self.by_key) > len(keys):
            return [f"Added to the topic's {kind}s: {some(keys)}."]
        return [
            f"{key!r} was read as the name of a {kind}. For no {kind}, leave the cell empty."
            for key in keys
            if cells.is_missing(key)
        ]

    def _remember(self, entry: Entry) -> None:
        self.by_key[entry.key] = entry
        for name in {loose(entry.key), loose(entry.name)}:
            self.by_name.setdefault(name, []).append(entry)
