"""A report's tables as LaTeX that fits a page."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace

from analysis.document import Table
from analysis.rendering.latex_text import LONGEST_WORD, OTHER_SCRIPT, escape, printed

# Widths are in digits. A digit takes this many ems.
_EM = 0.5
_GAP = 1.5
# A float is scaled down to the line, so it can hold more than a table that breaks across pages.
_FLOAT_WIDTH, _PAGE_WIDTH = 110, 84
# Beside a column this wide, a number still has room.
_WIDEST = 56
_ROOMY = 28
_FLOAT_LINES = 40
_PAGE_LINES = 50
# A column with a longer cell wraps, even where there is room.
_LONG_CELL = 60
_OTHER_SCRIPTS = (
    "% pdflatex cannot set some of this text, and prints a mark such as (Greek text) in its place.",
    "% To print the text itself, use lualatex or xelatex with a font that has it, and put",
    rf"% \newcommand{{{OTHER_SCRIPT}}}[2]{{#1}} in the preamble. Hebrew and Arabic need babel.",
    rf"\providecommand{{{OTHER_SCRIPT}}}[2]{{#2}}",
)
# T1 has the European letters and quotation marks. lualatex and xelatex need no such help.
_ENCODING = r"\ifdefined\Umathcode\else\def\encodingdefault{T1}\normalfont\fi"


@dataclass(frozen=True)
class _Column:
    title: str
    numeric: bool
    cells: Sequence[str]
    sizes: Sequence[float]
    # The least that it can have, until it is given its share of the line.
    width: float

    @property
    def longest(self) -> float:
        return max(self.sizes, default=0)

    @property
    def wraps(self) -> bool:
        return self.longest > self.width


def latex_table(table: Table, stamp: str = "") -> str:
    """For \\input into a document. `stamp` goes ahead of the caption.

    Columns that one line cannot hold go on in a further table, after the same first columns.
    """
    columns = [_measured(table, index) for index in range(len(table.columns))]
    parts = _parts(columns, _FLOAT_WIDTH)
    long = any(_lines(part) > _FLOAT_LINES for part in parts)
    if long:
        parts = _parts(columns, _PAGE_WIDTH)
    lines = []
    for number, part in enumerate(parts, start=1):
        place = f" (part {number} of {len(parts)})" if len(parts) > 1 else ""
        caption = rf"\caption{{{escape(f'{stamp} {table.title}{place}')}}}"
        lines += (_across_pages if long else _float)(part, caption)
    needs = rf"% Needs \usepackage{{booktabs,{'longtable' if long else 'graphicx'}}}"
    notice = _OTHER_SCRIPTS if any(OTHER_SCRIPT in line for line in lines) else ()
    return "\n".join([needs, *notice, *lines]) + "\n"


def _float(columns: Sequence[_Column], caption: str) -> list[str]:
    return [
        r"\begin{table}[htbp]",
        rf"{_ENCODING}\centering\small",
        caption,
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{_layout(columns)}}}",
        *_head(columns),
        *_body(columns),
        r"\end{tabular}}",
        r"\end{table}",
    ]


def _across_pages(columns: Sequence[_Column], caption: str) -> list[str]:
    return [
        "% Its headings line up from the second run of LaTeX.",
        rf"{{{_ENCODING}\scriptsize\setlength{{\tabcolsep}}{{3pt}}",
        rf"\begin{{longtable}}{{{_layout(columns)}}}",
        rf"{caption}\\",
        *_head(columns),
        r"\endfirsthead",
        *_head(columns),
        r"\endhead",
        *_body(columns),
        r"\end{longtable}}",
    ]


def _measured(table: Table, index: int) -> _Column:
    column, cells = table.columns[index], [row[index] for row in table.rows]
    shown = [printed(cell) for cell in cells]
    # The text itself may be printed in place of its mark.
    sizes = [max(_size(cell), _size(seen)) for cell, seen in zip(cells, shown, strict=True)]
    longest = max(sizes, default=0)
    words = (word[:LONGEST_WORD] for cell in shown for word in cell.split())
    least = max(
        4,
        *map(_size, printed(column.title).split()),
        *map(_size, words),
        min(longest, LONGEST_WORD if column.numeric else 12),
        # A row cannot break across pages.
        1.2 * longest / _PAGE_LINES,
    )
    return _Column(column.title, column.numeric, cells, sizes, min(least, _WIDEST))


def _size(text: str) -> float:
    return sum(1.5 if c.isupper() or c in "mw%@&+=<>±—" else 1 for c in text)


def _parts(columns: Sequence[_Column], room: float) -> list[list[_Column]]:
    if _total(columns) > room:
        # It is split anyway, so its words need not be squeezed.
        columns = [replace(c, width=max(c.width, min(c.longest, _ROOMY))) for c in columns]
    # The first columns name a row, so every part has them, up to a number or a wording.
    ends = (
        at for at, column in enumerate(columns) if column.numeric or column.longest > _LONG_CELL
    )
    names = list(columns[: max(next(ends, 1), 1)])
    while _total(names) > 0.7 * room:
        names.pop()
    parts = [list(names)]
    for column in columns[len(names) :]:
        if _total([*parts[-1], column]) > room:
            parts.append(list(names) if _total([*names, column]) <= room else [])
        parts[-1].append(column)
    return [_widened(part, room) for part in parts if part]


def _widened(columns: Sequence[_Column], room: float) -> list[_Column]:
    """Spare room goes first to the columns that need least, so that few of them wrap."""
    wanted = [max(0, min(c.longest, _LONG_CELL) - c.width) for c in columns]
    spare, widened = room - _total(columns), list(columns)
    for done, place in enumerate(sorted(range(len(columns)), key=wanted.__getitem__)):
        extra = min(wanted[place], spare / (len(columns) - done))
        widened[place] = replace(columns[place], width=round(columns[place].width + extra, 6))
        spare -= extra
    return widened


def _total(columns: Sequence[_Column]) -> float:
    return sum(column.width + _GAP for column in columns)


def _lines(columns: Sequence[_Column]) -> int:
    rows = zip(*([size / column.width for size in column.sizes] for column in columns), strict=True)
    return sum(math.ceil(max(row) * 1.2) if max(row) > 1 else 1 for row in rows)


def _layout(columns: Sequence[_Column]) -> str:
    return "".join(
        f"p{{{column.width * _EM:.1f}em}}" if column.wraps else "r" if column.numeric else "l"
        for column in columns
    )


def _head(columns: Sequence[_Column]) -> list[str]:
    return [r"\toprule", " & ".join(map(_heading, columns)) + r" \\", r"\midrule"]


def _heading(column: _Column) -> str:
    """On several lines, since a title is usually what would make its column wide."""
    lines = textwrap.wrap(column.title, int(column.width), break_long_words=False)
    if len(lines) < 2:
        return escape(column.title)
    stack = r"\\".join(map(escape, lines))
    return rf"\shortstack[{'r' if column.numeric and not column.wraps else 'l'}]{{{stack}}}"


def _body(columns: Sequence[_Column]) -> list[str]:
    # \raggedright gives \\ another meaning in the last cell.
    end = r" \tabularnewline" if columns[-1].wraps else r" \\"
    rows = zip(*map(_cells, columns), strict=True)
    return [*(" & ".join(row) + end for row in rows), r"\bottomrule"]


def _cells(column: _Column) -> list[str]:
    cells = [escape(cell) for cell in column.cells]
    if column.numeric:
        cells = [re.sub(r"(?<![\w.])-(?=\d)", "$-$", cell) for cell in cells]
    return [rf"\raggedright {cell}" for cell in cells] if column.wraps else cells
