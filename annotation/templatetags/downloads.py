"""The entries of a page's download menu."""

from django import template
from django.urls import reverse

register = template.Library()


@register.inclusion_tag("admin/pages/download_table.html")
def table_links(label: str, page: str, *arguments: object, query: str = "") -> dict[str, str]:
    """For a page that answers with `table_download`."""
    url = reverse(f"admin:{page}", args=arguments)
    csv = f"{url}?{query}" if query else url
    return {"label": label, "csv": csv, "xlsx": f"{csv}{'&' if query else '?'}format=xlsx"}
