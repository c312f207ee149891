"""Techniques, styles and themes, by the key or name that a file gives."""

from typing import Any, Generic, TypeVar

from annotation.imports.plans import Plan
from annotation.models import Style, Technique, Theme
from annotation.models.topics import KEY_LENGTH
from annotation.tables import cells
from annotation.tables.ids import loose
from annotation.tables.table import CellError, Row, quoted, some

NAME_LENGTH = 200

Entry = TypeVar("Entry", Technique, Style, Theme)


class Categories(Generic[Entry]):
    """One of a topic's lists. It grows by the entries that a file names."""

    def __init__(self, model: type[Entry], plan: Plan[Any]) -> None:
        self.model: type[Entry] = model
        self.plan, self.topic = plan, plan.topic
        self.by_key: dict[str, Entry] = {}
        self.by_name: dict[str, dict[str, Entry]] = {}
        self.added: list[Entry] = []
        self.renamed: list[Entry] = []
        stored = model._default_manager.filter(topic=plan.topic.pk)
        plan.relies_on(stored.values_list())
        for entry in stored:
            self._remember(entry)

    def read(self, row: Row, column: str) -> Entry | None:
        value = cells.key(row, column, KEY_LENGTH)
        if not value:
            return None
        name = cells.label(row, f"{column}_name", NAME_LENGTH)
        entry = self._find(value, column)
        if entry is None:
            entry = self.model(topic=self.topic, key=value, name=name or self._stand_in_name(value))
            self._remember(entry)
            self.added.append(entry)
        elif name and loose(name) != loose(entry.name):
            # Another topic's file may use the same ids for other entries.
            if entry.name != self._stand_in_name(entry.key):
                raise CellError(
                    f"{column}_name",
                    f"{column} {quoted(entry.key)} already has the name {quoted(entry.name)}",
                )
            entry.name = name
            if entry.pk:
                self.renamed.append(entry)
            self._remember(entry)
        return entry

    def add_to_plan(self) -> None:
        self.plan.add(self.added)
        self.plan.change(self.renamed, ["name"])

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

    def _find(self, value: str, column: str) -> Entry | None:
        if value in self.by_key:
            return self.by_key[value]
        matches = self.by_name.get(loose(value), {})
        if len(matches) > 1:
            raise CellError(
                column, f"several entries have this name. Use one of the ids {some(matches)}"
            )
        return next(iter(matches.values()), None)

    def _stand_in_name(self, key: str) -> str:
        return f"{self.model.__name__} {key}" if key.isdecimal() else key

    def _remember(self, entry: Entry) -> None:
        self.by_key[entry.key] = entry
        for name in (entry.key, entry.name):
            self.by_name.setdefault(loose(name), {})[entry.key] = entry
