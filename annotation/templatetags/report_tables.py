"""A report's table rows. A template loop over tens of thousands of cells takes seconds."""

from html import escape

from django import template
from django.utils.safestring import SafeString, mark_safe

from analysis.document import Column, Table

register = template.Library()
_LONG_CELL = 40


@register.simple_tag
def table_body(table: Table, limit: int | None = None) -> SafeString:
    rows = (
        "".join(_cell(column, cell) for column, cell in zip(table.columns, row, strict=True))
        for row in table.rows[: limit or None]
    )
    return mark_safe("".join(f"<tr>{row}</tr>\n" for row in rows))


def _cell(column: Column, cell: object) -> str:
    text = str(cell)
    long = ' class="long" dir="auto"' if len(text) > _LONG_CELL else ""
    look = ' class="number"' if column.numeric else long
    return f"<td{look}>{escape(text)}</td>"
