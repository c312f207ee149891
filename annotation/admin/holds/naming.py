"""Rows as a researcher knows them: by name with a link, or as a count in plain words."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.contrib.admin.utils import model_ngettext
from django.db.models import Model, QuerySet
from django.urls import reverse
from django.utils.html import format_html, format_html_join

from analysis.phrases import listed
from annotation.access.scope import permitted, topic_of
from annotation.models.labels import name_of
from annotation.models.wording import MOST_NAMED, FrozenWording

# Where a table's own name would mean nothing to a researcher.
NOUNS = {
    "admin.logentry": ("entry in the history of edits", "entries in the history of edits"),
    "agents.generation": ("record of how a text was written", "records of how texts were written"),
    "annotation.allotment": ("record of what someone was given", "records of who was given what"),
    "annotation.item": ("page in someone's queue", "pages in people's queues"),
    "annotation.openingplan": ("study plan, as stored at opening", "study plans"),
    "annotation.stimulus": ("choice of a text to show", "choices of texts to show"),
    "annotation.assignment": ("pair in an annotator's queue", "pairs in annotators' queues"),
    "annotation.consentversion": ("version of the consent", "versions of the consent"),
    "annotation.membership": ("membership of a topic", "memberships of topics"),
    "annotation.participant": ("annotator's place and link", "annotators' places and links"),
    "annotation.revision": ("earlier answer", "earlier answers"),
}


def counted(model: type[Model], n: int) -> str:
    nouns = NOUNS.get(model._meta.label_lower)
    return f"{n:,} {nouns[n != 1] if nouns else model_ngettext(model._meta, n)}"


def names_of(rows: QuerySet[Any]) -> str:
    """Claims and texts are known by ids, which every topic has, so theirs is named."""
    by_place = defaultdict(list)
    for row in (named := rows[:MOST_NAMED]):
        place = f" in {topic_of(row)}" if isinstance(row, FrozenWording) else ""
        by_place[place].append(name_of(row))
    parts = [listed(names) + place for place, names in by_place.items()]
    rest = rows.count() - len(named)
    return "; ".join([*parts, *[f"and {rest:,} more"] * (rest > 0)])


def link_to(work: Model) -> str:
    """To the page of a study or a run."""
    address = reverse(f"admin:{work._meta.model_name}", args=[work.pk])
    return format_html('<a href="{}">{}</a>', address, work)


def links_to(work: Sequence[Model]) -> str:
    links = format_html_join(", ", "{}", ((link_to(each),) for each in work[:MOST_NAMED]))
    more = len(work) - MOST_NAMED
    return format_html("{} and {} more", links, f"{more:,}") if more > 0 else links


def line_for_each(
    rows: QuerySet[Any], user: Any, line: Callable[[Any], str], of_the_rest: str
) -> list[str]:
    """Studies or runs. Those outside the user's topics are only counted."""
    theirs = permitted(rows, user)
    lines = [line(row) for row in theirs[:MOST_NAMED]]
    if more := theirs.count() - len(lines):
        lines.append(of_the_rest.format(f"another {counted(rows.model, more)}"))
    if hidden := rows.count() - theirs.count():
        unnamed = f"{counted(rows.model, hidden)} in topics that you are not a member of"
        lines.append(of_the_rest.format(unnamed))
    return lines
