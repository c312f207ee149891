"""What a member of a topic may do there, as Django permissions."""

from typing import Any

from django.contrib.auth.backends import ModelBackend

from annotation.models import Membership, Topic

Role = Membership.Role
_ALL = ("view", "add", "change", "delete")
_MATERIAL = ("claim", "counternarrative", "kpi", "technique", "style", "theme", "study")
_PERSONAS = ("panel", "persona", "postset")


def _named(app: str, verbs: tuple[str, ...], models: tuple[str, ...]) -> set[str]:
    return {f"{app}.{verb}_{model}" for verb in verbs for model in models}


_READING = {
    *_named("annotation", ("view",), ("topic", *_MATERIAL)),
    *_named("agents", ("view",), ("run", "source")),
}
_WORKING = {
    *_named("annotation", _ALL, _MATERIAL),
    *_named("annotation", ("add", "change"), ("topic",)),
    *_named("agents", _ALL, ("source",)),
}
BY_ROLE: dict[str, set[str]] = {
    Role.ACCOUNT: set(),
    Role.VIEWER: _READING,
    Role.RESEARCHER: _READING | _WORKING,
    Role.OWNER: _READING | _WORKING | {"annotation.delete_topic", "annotation.change_membership"},
}
SPENDING = {"agents.add_run", "agents.change_run", "agents.view_modelprofile"}
SEEING_SENSITIVE = {"agents.view_sensitive"} | _named("agents", ("view",), (*_PERSONAS, "call"))


def permissions_of(membership: Membership) -> set[str]:
    granted = set(BY_ROLE[membership.role])
    if membership.can_spend:
        granted |= SPENDING
    if membership.can_see_sensitive:
        granted |= SEEING_SENSITIVE
        if membership.role in (Role.OWNER, Role.RESEARCHER):
            granted |= _named("agents", _ALL, _PERSONAS)
    return granted


class TopicBackend(ModelBackend):
    """An account's own permissions add to its role in each topic that it belongs to."""

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if not user_obj.is_active or user_obj.is_anonymous:
            return set()
        own = super().get_all_permissions(user_obj)
        if not hasattr(user_obj, "permissions_by_topic"):
            memberships = user_obj.memberships.all()
            user_obj.permissions_by_topic = {m.topic_id: permissions_of(m) for m in memberships}
        by_topic = user_obj.permissions_by_topic
        topic = obj or getattr(user_obj, "topic_in_focus", None)
        if topic is None:
            return own.union(*by_topic.values())
        if isinstance(topic, Topic) and topic.pk in by_topic:
            return own | by_topic[topic.pk]
        return set()
