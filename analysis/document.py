"""A report as plain data, ready for a template. All strings but `svg` are unescaped text."""

from dataclasses import dataclass, field
from typing import Any, Literal

# The tabs of a report, in their order. "paper" holds the paper's own analyses.
Tab = Literal["findings", "rankings", "reliability", "paper", "methods"]


class Caution(str):
    """A warning that changes a finding, and so stands beside it."""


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
    # The same cells before rounding, for CSV, with None for a missing one. May be left empty.
    values: tuple[tuple[Any, ...], ...] = field(default=(), repr=False)

    def cells(self) -> list[list[tuple[Column, str]]]:
        return [list(zip(self.columns, row, strict=True)) for row in self.rows]


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    paragraphs: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()
    tables: tuple[Table, ...] = ()
    # What this section found, shown ahead of the paragraphs that explain its method.
    findings: tuple[str, ...] = ()
    tab: Tab = "findings"
    # It says nothing for this design. Its paragraphs give the reason.
    empty: bool = False


@dataclass(frozen=True)
class Reply:
    """A text in its own words."""

    wording: str
    # What it answers and how it fared, in a few words.
    note: str = ""


@dataclass(frozen=True)
class Answer:
    """What the first screen says to one question, such as which reply is best on a KPI."""

    title: str
    finding: str
    # How sure it is, and whom it describes.
    certainty: str = ""
    figure: Figure | None = None
    replies: tuple[Reply, ...] = ()
    # What changes this finding alone, a short sentence each.
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Document:
    # A few plain sentences on what was found and how sure it is.
    summary: tuple[str, ...]
    warnings: tuple[str, ...]
    sections: tuple[Section, ...]
    # Those of the summary's sentences that say how sure it is.
    certainty: tuple[str, ...] = ()
    # What to do next.
    advice: tuple[str, ...] = ()
    # The first screen: an answer for each question, and how far the judges can be trusted.
    answers: tuple[Answer, ...] = ()
    trust: str = ""
    # A paragraph for a paper.
    methods: str = ""
    # What the answers rest on, in a few words.
    scope: str = ""

    def opening(self) -> list[tuple[str, tuple[str, ...]]]:
        """The first sentences, under headings if they are of several kinds."""
        found = tuple(sentence for sentence in self.summary if sentence not in self.certainty)
        parts = [
            ("What was found" if self.certainty or self.advice else "", found),
            ("How sure it is", self.certainty),
            ("What to do next", self.advice),
        ]
        return [(heading, sentences) for heading, sentences in parts if sentences]
