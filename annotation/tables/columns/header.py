"""Finding a table's header and matching it to a layout."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from annotation.errors import InputError
from annotation.tables.columns.layout import (
    NO_OPTIONS,
    SYSTEM,
    ChoiceNeededError,
    Layout,
    ReadOptions,
)
from annotation.tables.limits import MAX_COLUMNS
from annotation.tables.table import Record, quoted, some

# R reads "covariate: age" as "covariate..age".
PREFIXED = re.compile(r"([A-Za-z]+) ?(?::|\.\.) ?(.+)")


def plain_name(name: str) -> str:
    """`Left chosen`, `leftChosen`, `left.chosen` and `left_chosen` are one name."""
    return re.sub(r"[\W_]+", "", name.casefold())


def distinct_headers(cells: Sequence[str]) -> list[str]:
    """What each column is called when it is chosen. Empty and repeated headers get a number."""
    seen: Counter[str] = Counter()
    headers = []
    for number, cell in enumerate(cells, 1):
        header = " ".join(cell.replace("\0", "").split()) or f"column {number}"
        seen[header] += 1
        headers.append(header if seen[header] == 1 else f"{header} ({seen[header]})")
    return headers


@dataclass(frozen=True)
class Matcher:
    """Matches headers to a layout's names. What the researcher chose comes before the names."""

    layout: Layout
    options: ReadOptions = NO_OPTIONS

    @cached_property
    def _chosen(self) -> list[tuple[str, str]]:
        named = [(name, header) for name, header in self.options.columns.items() if header]
        several = {SYSTEM: self.options.systems, **self.options.prefixed}
        return [*named, *((name, header) for name in several for header in several[name])]

    @property
    def all_are_chosen(self) -> bool:
        """As in a preview, where no column is read by its own name."""
        return self.options.columns.keys() >= set(self.layout.names)

    @cached_property
    def _known(self) -> dict[str, str]:
        known = {name: name for name in self.layout.names} | dict(self.layout.aliases)
        taken = {*self.options.columns, *(["text"] if self.options.systems else [])}
        return {plain_name(header): name for header, name in known.items() if name not in taken}

    def names(self, cells: Sequence[str]) -> list[str | None]:
        """The layout's name for each header cell, or None."""
        names = [self._known.get(plain_name(cell)) for cell in cells]
        split = [self._split(header) for header in distinct_headers(cells) if self.layout.prefixes]
        for at, (prefix, rest) in enumerate(split):
            if prefix and not self.all_are_chosen:
                names[at] = f"{prefix}: {rest}"
        for (name, _), place in zip(self._chosen, self._places(cells), strict=True):
            if place is not None:
                is_prefix = name in self.layout.prefixes
                names[place] = f"{name}: {split[place][1]}" if is_prefix else name
        return names

    def _split(self, header: str) -> tuple[str, str]:
        found = PREFIXED.fullmatch(header)
        if found and found[1].lower() in self.layout.prefixes:
            return found[1].lower(), found[2]
        return "", header

    def count(self, cells: Sequence[str]) -> int:
        return len(set(self.names(cells[:MAX_COLUMNS])) - {None})

    def missing(self, cells: Sequence[str]) -> list[str]:
        return self.layout.missing({*self.names(cells), *self.options.values})

    def fits(self, cells: Sequence[str]) -> bool:
        return self.count(cells) > 0 and not self.missing(cells) and None not in self._places(cells)

    def refuse_foreign(self, cells: Sequence[str]) -> None:
        """Raise for a file that no choice of columns makes fit for this import."""
        present = set(map(plain_name, cells))
        for header, reason in self.layout.refused.items():
            if plain_name(header) in present:
                raise InputError(reason)

    def check(self, header: Record, unit: str) -> None:
        """Raise for a choice that cannot be followed, or two columns with one name."""
        number, cells = header
        for name in (*self.options.columns, *self.options.values):
            if name not in self.layout.names:
                listed = ", ".join(self.layout.names)
                raise InputError(f"This import has no column {quoted(name)}. It reads {listed}.")
        headers, places = distinct_headers(cells), self._places(cells)
        for (_, wanted), place in zip(self._chosen, places, strict=True):
            if place is None:
                raise InputError(
                    f"The header has no column {quoted(wanted)}. It has {some(headers)}."
                )
            if places.count(place) > 1:
                raise InputError(f"The column {quoted(wanted)} is chosen twice. Choose it once.")
        seen = dict.fromkeys(self.options.values, "the value for all rows")
        if self.options.systems:
            if clash := seen.keys() & {"text", "condition"}:
                raise InputError(
                    f"The systems' columns give the {min(clash)}, so it takes no value."
                )
            seen |= dict.fromkeys(["text", "condition"], "the systems' columns")
        for cell, name in zip(headers, (each or "" for each in self.names(cells)), strict=True):
            if name in seen and name not in self.layout.names:
                raise InputError(
                    f"Both {seen[name]} and {quoted(cell)} give {quoted(name)}. Rename one."
                )
            if name in seen:
                raise ChoiceNeededError(
                    f"{unit} {number}: {seen[name]} and the column {quoted(cell)} both give "
                    f"{name}. Leave one out.",
                    "--column",
                    f"{name}={cell if seen[name].startswith('the column') else ''}",
                )
            if name and name != SYSTEM:
                seen[name] = f"the column {quoted(cell)}"

    def _places(self, cells: Sequence[str]) -> list[int | None]:
        """Where each chosen header stands: as typed, or else apart from case and punctuation."""
        headers = distinct_headers(cells) if self._chosen else []
        exact = {header: place for place, header in enumerate(headers)}
        loose = {plain_name(header): place for header, place in reversed(exact.items())}
        return [exact.get(header, loose.get(plain_name(header))) for _, header in self._chosen]


def find_header(top: Sequence[Record], matcher: Matcher) -> int:
    """The index of the first row that has all the required columns, past any title rows.

    Where none has, it is the first row that is about as full as the table's others.
    """
    wanted = matcher.options.header_row
    for index, (number, cells) in enumerate(top):
        if len(cells) > MAX_COLUMNS and any(cells[MAX_COLUMNS:]):
            raise InputError(f"Row {number} has over {MAX_COLUMNS} columns.")
        if (number == wanted and any(map(str.strip, cells))) if wanted else matcher.fits(cells):
            return index
    if wanted:
        raise InputError(f"Row {wanted} is empty, or too far down to be the header.")
    widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in top]
    if not any(widths):
        raise InputError("The file is empty.")
    # The first column can have no name, as pandas' index has none.
    widths = [
        width and width + (not cells[0].strip())
        for width, (_, cells) in zip(widths, top, strict=True)
    ]
    usual = sorted(filter(None, widths), reverse=True)[len(list(filter(None, widths))) // 3]
    least = usual - 1 if usual > 3 else usual
    return next(index for index, width in enumerate(widths) if width >= least)


def warn_of_rows_above(above: Sequence[Record], header: list[str], matcher: Matcher) -> list[str]:
    """Title rows are skipped quietly, but sorting a sheet can move data above its header."""
    needed = (*matcher.layout.required, SYSTEM)
    required = [index for index, name in enumerate(matcher.names(header)) if name in needed]
    numbers = [
        str(number)
        for number, cells in above
        if all(index < len(cells) and cells[index].strip() for index in required)
    ]
    if not numbers:
        return []
    return [
        f"Rows above the header were left out, though they look like data: {', '.join(numbers)}."
    ]


def warn_of_no_header(header: Record, matcher: Matcher) -> list[str]:
    """A file with no header would lose its first row. A form's question can be a header."""
    number, cells = header
    named = zip(cells, matcher.names(cells), strict=True)
    over_wording = [cell.strip() for cell, name in named if name in matcher.layout.wording]
    if not any(len(cell.split()) > 3 and cell[-1] not in "?:)" for cell in over_wording):
        return []
    return [f"Row {number} was read as the header. If it is data, add a row of names above it."]


def count_label_rows(header: list[str], below: Sequence[Record]) -> int:
    """Survey tools put the questions' wording under the header, and then their own ids."""
    for count, (_, cells) in enumerate(below[:2], 1):
        if cells and all(cell.startswith('{"ImportId"') for cell in cells):
            return count
    labels = below[0][1] if below else []
    # As "Start Date" under "StartDate".
    respelt = sum(
        label.strip() != name.strip() and plain_name(label) == plain_name(name) != ""
        for name, label in zip(header, labels, strict=False)
    )
    return int(respelt >= 2)
