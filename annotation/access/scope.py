"""Limiting rows and permissions to a researcher's topics."""

from functools import reduce
from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from annotation.models.topics import Topic, staging_topics

Row = TypeVar("Row", bound=Model)

# The way from a row to its topic, for models with no `topic` field of their own.
_PATHS = {
    "annotation.counternarrative": "claim__topic",
    "annotation.participant": "study__topic",
    "annotation.judgment": "assignment__participant__study__topic",
    "annotation.response": "participant__study__topic",
    "annotation.rating": "participant__study__topic",
    "agents.source": "claim__topic",
    "agents.call": "run__topic",
    "agents.persona": "panel__topic",
}


def topics_with(user: Any, *permissions: str) -> QuerySet[Topic]:
    """Their topics in which they hold all of these."""
    if user.is_active and user.is_superuser:
        return Topic.objects.all()
    theirs = Topic.objects.filter(memberships__user=user.pk)
    allowed = [topic.pk for topic in theirs if user.has_perms(permissions, topic)]
    return Topic.objects.filter(pk__in=allowed)


def permitted(rows: QuerySet[Row], user: Any, *permissions: str) -> QuerySet[Row]:
    """The rows of those topics. A model that leads to no topic is an error, never left open."""
    if user.is_active and user.is_superuser:
        return unstaged(rows)
    return rows.filter(**{f"{_path(rows.model)}__in": topics_with(user, *permissions)})


def first_barred(rows: QuerySet[Row], user: Any, *permissions: str) -> Row | None:
    """One that is not `permitted`, if there is any."""
    theirs = {f"{_path(rows.model)}__in": topics_with(user, *permissions)}
    return unstaged(rows).exclude(**theirs).first()


def unstaged(rows: QuerySet[Row]) -> QuerySet[Row]:
    """Without those on their way in or out. See `annotation.batches`."""
    path = _path(rows.model)
    if not hasattr(rows.model, path.partition("__")[0]):
        return rows
    return rows.exclude(**{f"{path}__in": staging_topics()})


def topic_of(row: Model) -> Topic:
    found: Any = (
        row if isinstance(row, Topic) else reduce(getattr, _path(type(row)).split("__"), row)
    )
    return found


def focus(user: Any, topic: Topic) -> None:
    """For the rest of the request, a permission that names no topic is asked of this one.

    Until then it holds if it holds in any of their topics, which is what a menu needs.
    """
    user.topic_in_focus = topic


def _path(model: type[Model]) -> str:
    return "pk" if model is Topic else _PATHS.get(model._meta.label_lower, "topic")
