"""The topic or study that a freely typed name means."""

from typing import NamedTuple

from django.db.models import QuerySet

from annotation.errors import InputError
from annotation.imports.slugs import SLUG
from annotation.models import Study, Topic
from annotation.naming import first_unused, short_form


class Named(NamedTuple):
    slug: str
    # What was typed, if it names something new and is more than its short name.
    new_name: str = ""


def named_topic(typed: str, theirs: QuerySet[Topic]) -> Named:
    if Topic.objects.filter(slug=typed).exists():
        return Named(typed)
    return _named(typed, theirs, "topic")


def named_study(typed: str, theirs: QuerySet[Study]) -> Named:
    return _named(typed, theirs, "study")


def _named(typed: str, theirs: QuerySet[Topic] | QuerySet[Study], kind: str) -> Named:
    names = dict(theirs.values_list("slug", "name"))
    alike = [
        slug
        for slug, name in names.items()
        if typed.casefold() in (name.casefold(), slug.casefold())
    ]
    if typed in names:
        return Named(typed)
    if len(alike) > 1:
        raise InputError(f"More than one {kind} has this name. Use one of: {', '.join(alike)}.")
    if alike:
        return Named(alike[0])
    # Two names can shorten alike, so this never leads into something that exists.
    taken = set(theirs.model._default_manager.values_list("slug", flat=True))
    wanted = typed if SLUG.fullmatch(typed) and typed.islower() else short_form(typed) or kind
    slug = first_unused(wanted, taken)
    return Named(slug, "" if slug == typed else typed)
