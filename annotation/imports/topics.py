"""The topic that a file goes into."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet
from django.utils.text import slugify

from annotation.access.members import make_founder
from annotation.defaults import add_default_kpis
from annotation.errors import InputError
from annotation.imports.slugs import SLUG, name_from_slug
from annotation.models import Topic
from annotation.naming import first_unused


@contextmanager
def named_topic(typed: str, theirs: QuerySet[Topic]) -> Iterator[str]:
    """The short name for what was typed. A topic that is made meanwhile gets the typed name."""
    slugs = set(Topic.objects.values_list("slug", flat=True))
    alike = [
        topic.slug
        for topic in theirs
        if typed.casefold() in (topic.name.casefold(), topic.slug.casefold())
    ]
    if typed in slugs or (SLUG.fullmatch(typed) and typed == typed.lower() and not alike):
        yield typed
    elif len(alike) > 1:
        raise InputError(f"Several topics have this name. Use a short name: {', '.join(alike)}.")
    elif alike:
        yield alike[0]
    else:
        # Two names can shorten alike, so this never leads into a topic that exists.
        slug = first_unused(slugify(typed) or "topic", slugs)
        yield slug
        Topic.objects.filter(slug=slug).update(name=typed)


def locked_topic(slug: str, user: Any = None) -> Topic:
    """Made if it is new, with `user` as its owner. Call it in a transaction.

    The lock keeps two imports into one topic from drawing the same ids.
    """
    topic, is_new = Topic.objects.select_for_update(no_key=True).get_or_create(
        slug=slug, defaults={"name": name_from_slug(slug)}
    )
    if is_new:
        add_default_kpis(topic)
        make_founder(user, topic)
    return topic
