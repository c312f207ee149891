"""A report's table rows. A template loop over tens of thousands of cells takes seconds."""

from html import escape

from django import template
from django.utils.safestring import SafeString, mark_safe

from analysis.document import Table

register = template.Library()
_LONG_CELL = 40


@register.simple_tag
def table_body(table: Table, limit: int | None = None) -> SafeString:
    numeric = [column.numeric for column in table.columns]
    rows = ("".join(map(_cell, numeric, map(str, row))) for row in table.rows[: limit or None])
    return mark_safe("".join(f"<tr>{row}</tr>\n" for row in rows))


def _cell(numeric: bool, text: str) -> str:
    long = ' class="long" dir="auto"' if len(text) > _LONG_CELL else ""
    look = ' class="number"' if numeric else long
    return f"<td{look}>{escape(text)}</td>"
