"""Telling someone which right they lack, and whom to ask for it."""

from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core.exceptions import PermissionDenied

from annotation.access.scope import topics_with
from annotation.models import Membership, Topic

OWNER = Membership.Role.OWNER
SPEND = "agents.add_run"
MOST_NAMED = 5
_SPENDING = {SPEND, "agents.change_run", "agents.view_modelprofile"}
_OWNING = {
    "annotation.change_membership": "add and remove members",
    "annotation.delete_topic": "delete topics",
}
_SENSITIVE = {"sensitive", "panel", "persona", "postset", "call"}
# No role in a topic gives a right to these.
_OF_THE_LAB = {"modelprofile", "templateversion", "user", "group"}


def require(user: Any, *permissions: str, topic: Topic | None = None) -> None:
    """Refuses in plain words unless they hold all of these in `topic`, or the topic in focus."""
    if reason := why_not(user, *permissions, topic=topic):
        raise PermissionDenied(reason)


def why_not(user: Any, *permissions: str, topic: Topic | None = None) -> str:
    """The first right that is missing and who can give it, or "" if none is missing."""
    topic = topic or getattr(user, "topic_in_focus", None)
    missing = next((each for each in permissions if not user.has_perm(each, topic)), None)
    if missing is None:
        return ""
    app, codename = missing.split(".")
    verb, model = codename.split("_", 1)
    if model in _OF_THE_LAB and missing not in _SPENDING:
        need = "edit role prompts" if model == "templateversion" else _doing(app, verb, model)
        return f"You need the right to {need}. {ask_a_superuser()}"

    theirs = topics_with(user)
    # A topic that is not theirs is not named, and nor are its owners.
    topic = topic if topic and theirs.filter(pk=topic.pk).exists() else None
    owners = Membership.objects.filter(topic__in=[topic] if topic else theirs, role=OWNER)
    place = f" in {topic}" if topic else ""
    if missing in _SPENDING:
        need = f"spend money{place}, which covers every run, even a free one"
        owners = owners.filter(can_spend=True)
    elif model in _SENSITIVE and verb == "view":
        need = f"see personas, posts, refined prompts and raw calls{place}"
    elif missing in _OWNING:
        need = f"{_OWNING[missing]}{place}, which comes with the role Owner"
    else:
        role = "Viewer" if verb == "view" else "Researcher"
        also = " and the right to see personas" if model in _SENSITIVE else ""
        need = f"{_doing(app, verb, model)}{place}, which comes with the role {role}{also}"
    names = _names(memberships__in=owners.exclude(user=user.pk))
    whom = f"Ask an owner of {topic or 'the topic'}: {names}." if names else ask_a_superuser()
    return f"You need the right to {need}. {whom}"


def ask_a_superuser() -> str:
    names = _names(is_superuser=True)
    return f"Ask a superuser: {names}." if names else "Ask whoever runs cnstudy for your lab."


def _doing(app: str, verb: str, model: str) -> str:
    things = apps.get_model(app, model)._meta.verbose_name_plural
    return f"{'see' if verb == 'view' else verb} {things}"


def _names(**which: Any) -> str:
    people = get_user_model().objects.filter(is_active=True, is_staff=True, **which)
    return ", ".join(
        f"{person} ({person.email})" if person.email else str(person)
        for person in people.distinct().order_by("username")[:MOST_NAMED]
    )
