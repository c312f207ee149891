"""Adding a file's entries to stored rows without overwriting or repeating any."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.db import models

from annotation.topic_files.document import Document, Place

Row = TypeVar("Row", bound=models.Model)
Fields = Mapping[str, Any]


@dataclass
class Merge:
    """What one file will add to the database and fill in. Nothing is saved here."""

    document: Document
    added: dict[type[models.Model], list[Any]] = field(default_factory=lambda: defaultdict(list))
    # By their model and the fields that were blank.
    filled: dict[tuple[type[models.Model], tuple[str, ...]], list[Any]] = field(
        default_factory=lambda: defaultdict(list)
    )
    differences: list[str] = field(default_factory=list)

    def rows(
        self,
        place: Place,
        stored: models.QuerySet[Row],
        entries: Sequence[Fields],
        key: str,
        wording: str,
    ) -> list[Row]:
        """The row for each entry of a list, which the fields `key` and `wording` identify."""
        matches = self.match(place, stored, entries, key, wording)
        return [
            self.row((*place, index), stored.model, match, fields, wording)
            for index, (match, fields) in enumerate(zip(matches, entries, strict=True))
        ]

    def match(
        self, place: Place, stored: Iterable[Row], entries: Sequence[Fields], key: str, wording: str
    ) -> list[Row | None]:
        """Pair entries with rows. Wording counts before ids, since either may have been edited."""
        unmatched = list(stored)
        taken = {getattr(row, key) for row in unmatched}
        matches: list[Row | None] = [None] * len(entries)
        for names in ((key, wording), (wording,), (key,)):
            candidates = {
                tuple(_comparable(getattr(row, name)) for name in names): row for row in unmatched
            }
            for index, fields in enumerate(entries):
                if matches[index] is None:
                    identity = tuple(_comparable(fields[name]) for name in names)
                    matches[index] = candidates.pop(identity, None)
            matched = set(matches)
            unmatched = [row for row in unmatched if row not in matched]
        for index, fields in enumerate(entries):
            if matches[index] is None and fields[key] in taken:
                cause = f"the topic uses {fields[key]!r} for another entry of this list; change it"
                raise self.document.error((*place, index), cause)
        return matches

    def row(
        self, place: Place, model: type[Row], row: Row | None, fields: Fields, wording: str = ""
    ) -> Row:
        """Make the row, or fill its blank fields. A stored value always stays."""
        if row is None:
            self.added[model].append(row := model(**fields))
            return row
        given = {name: value for name, value in fields.items() if not _is_blank(value)}
        blank = [name for name in given if _is_blank(getattr(row, name))]
        differing = [name for name in given if differs(getattr(row, name), given[name])]
        if differing:
            labels = ", ".join(str(getattr(model, name).field.verbose_name) for name in differing)
            cause = f"kept what is stored, which differs in: {labels}"
            self.differences.append(self.document.describe(place, cause))
        # With other wording it may be another thing, which the file's details would not fit.
        if blank and wording not in differing:
            for name in blank:
                setattr(row, name, given[name])
            self.filled[model, tuple(blank)].append(row)
        return row


def differs(stored: Any, given: Any) -> bool:
    return not _is_blank(stored) and _comparable(stored) != _comparable(given)


def _is_blank(value: Any) -> bool:
    return value in (None, "", [])


def _comparable(value: Any) -> Any:
    # Saving a form in a browser changes line endings.
    return " ".join(value.split()) if isinstance(value, str) else value
