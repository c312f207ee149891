"""A report's tables as LaTeX."""

import re

from analysis.document import Table

# A longer table breaks across pages, and a column with a longer cell wraps.
_LONG_TABLE = 35
_LONG_CELL = 40
_BEYOND_PDFLATEX = re.compile(r"[^\x00-\u017f\u2010-\u2026\u20ac]")
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as options of the line break before.
    "[": "{[}",
    "*": "{*}",
}


def latex_table(table: Table, stamp: str = "") -> str:
    """For \\input into a document. `stamp` goes ahead of the caption."""
    long = len(table.rows) > _LONG_TABLE
    layout = "".join(_alignment(table, index) for index in range(len(table.columns)))
    caption = rf"\caption{{{escape(f'{stamp} {table.title}')}}}"
    head = [
        r"\toprule",
        _row([_heading(column.title, column.numeric) for column in table.columns]),
        r"\midrule",
    ]
    body = [
        _row([_number(cell) if column.numeric else escape(cell) for column, cell in row])
        for row in table.cells()
    ]
    if long:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            r"{\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\begin{{longtable}}{{{layout}}}",
            rf"{caption}\\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
            *body,
            r"\bottomrule",
            r"\end{longtable}}",
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs,graphicx}",
            r"\begin{table}[htbp]",
            r"\centering\small",
            caption,
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{layout}}}",
            *head,
            *body,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\end{table}",
        ]
    if _BEYOND_PDFLATEX.search("".join(lines)):
        lines.insert(1, "% Has emoji or non-Latin text: use lualatex, with a font that has them")
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    words = "".join(c if c.isprintable() else " " for c in text).split()
    return "".join(_ESCAPES.get(character, character) for character in " ".join(words))


def _alignment(table: Table, index: int) -> str:
    if table.columns[index].numeric:
        return "r"
    return r"p{0.3\linewidth}" if any(len(row[index]) > _LONG_CELL for row in table.rows) else "l"


def _heading(title: str, numeric: bool) -> str:
    """A number's title goes on two lines, since it is usually what makes the column wide."""
    words = escape(title).split(" ")
    if not numeric or len(words) < 2:
        return escape(title)
    half = (len(words) + 1) // 2
    return rf"\shortstack[r]{{{' '.join(words[:half])}\\{' '.join(words[half:])}}}"


def _number(cell: str) -> str:
    return re.sub(r"(?<![\w.])-(?=\d)", "$-$", escape(cell))


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
