"""A report as plain data, ready for a template. All strings but `svg` are unescaped text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    # An <svg> element, safe to put in a page as it is.
    svg: str
    caption: str


@dataclass(frozen=True)
class Column:
    title: str
    numeric: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[str, ...], ...]
    # Long detail starts folded away.
    collapsed: bool = False

    def cells(self) -> list[list[tuple[Column, str]]]:
        return [list(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    paragraphs: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()


@dataclass(frozen=True)
class Document:
    # A few plain sentences on what was found and how sure it is.
    summary: tuple[str, ...]
    warnings: tuple[str, ...]
    sections: tuple[Section, ...]
