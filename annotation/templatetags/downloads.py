"""The entries of a page's download menu."""

from django import template
from django.urls import reverse

from annotation.exports.answers import answers_name, has_background
from annotation.models import Study

register = template.Library()


@register.inclusion_tag("admin/pages/download_table.html")
def table_links(label: str, page: str, *arguments: object, query: str = "") -> dict[str, str]:
    """For a page that answers with `table_download`."""
    url = reverse(f"admin:{page}", args=arguments)
    csv = f"{url}?{query}" if query else url
    return {"label": label, "csv": csv, "xlsx": f"{csv}{'&' if query else '?'}format=xlsx"}


@register.inclusion_tag("admin/pages/download_answers.html")
def answer_links(study: Study) -> dict[str, object]:
    """A study's judgments, responses or ratings. Background answers have an entry of their own."""
    name = answers_name(study)
    return {
        "label": name.capitalize(),
        "page": f"study_{name}",
        "study": study,
        "has_background": has_background(study),
    }


register.filter(has_background)
