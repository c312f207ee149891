"""The topic that a file goes into."""

from typing import Any

from annotation.access.members import make_founder
from annotation.defaults import add_default_kpis
from annotation.imports.slugs import name_from_slug
from annotation.models import Topic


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
