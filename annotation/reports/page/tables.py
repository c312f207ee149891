"""A section's tables, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar, cast

from django.core.paginator import Paginator

from analysis.document import Section, Table
from annotation.reports.files import section_items
from annotation.reports.page.place import Place

ROWS_A_PAGE = 50
TABLES_A_PAGE = 15
# A file has no next page. Of a longer table it shows the start, and says where the rest is.
ROWS_IN_A_FILE = 2000
TABLES_IN_A_FILE = 100

Item = TypeVar("Item")


@dataclass(frozen=True)
class Part(Generic[Item]):
    """One page of a list."""

    items: Sequence[Item]
    first: int
    last: int
    total: int
    number: int
    pages: int
    # Of this list, with no page. None where there are no links.
    place: Place | None

    @property
    def previous(self) -> str:
        return self._url(self.number - 1)

    @property
    def next(self) -> str:
        return self._url(self.number + 1)

    def _url(self, number: int) -> str:
        if self.place is None or not 1 <= number <= self.pages:
            return ""
        return f"{replace(self.place, page=str(number)).url}#{self.place.of}"


@dataclass(frozen=True)
class PagedTable:
    # Of its files, and its id in the page.
    name: str
    table: Table
    rows: Part[tuple[str, ...]]
    open: bool


def paged_tables(section: Section, place: Place | None) -> Part[PagedTable]:
    size = TABLES_A_PAGE if place else TABLES_IN_A_FILE
    tables = {n: item for n, item in section_items(section).items() if isinstance(item, Table)}
    names, own, asked = list(tables), f"{section.key}-tables", place.of if place else ""
    outer = place
    if place and asked in tables:
        outer = replace(place, of=own, page=str(names.index(asked) // size + 1))
    listed = _part(names, size, own, outer)
    shown = [
        PagedTable(
            name,
            tables[name],
            _rows(tables[name], name, place),
            open=name == asked or not tables[name].collapsed,
        )
        for name in listed.items
    ]
    return replace(cast(Part[PagedTable], listed), items=shown)


def _rows(table: Table, name: str, place: Place | None) -> Part[tuple[str, ...]]:
    whole = place is None and len(table.rows) <= ROWS_IN_A_FILE
    return _part(table.rows, ROWS_IN_A_FILE if whole else ROWS_A_PAGE, name, place)


def _part(items: Sequence[Item], size: int, name: str, place: Place | None) -> Part[Item]:
    page = Paginator(items, size).get_page(place.page if place and place.of == name else 1)
    return Part(
        list(page),
        page.start_index(),
        page.end_index(),
        len(items),
        page.number,
        page.paginator.num_pages,
        replace(place, of=name, page="") if place else None,
    )
