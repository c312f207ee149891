"""Adding, changing and removing a topic's members."""

from typing import Any

from django.db import transaction

from annotation.access.rights import OWNER, SPEND, why_not
from annotation.errors import InputError
from annotation.models import Membership, Topic

VIEWER = Membership.Role.VIEWER


def make_founder(user: Any, topic: Topic) -> None:
    """Whoever makes a topic owns it. That gives no right to spend the lab's money."""
    if user is not None:
        rights = {"role": OWNER, "can_see_sensitive": True}
        Membership.objects.get_or_create(topic=topic, user=user, defaults=rights)
        vars(getattr(user, "_wrapped", user)).pop("permissions_by_topic", None)


@transaction.atomic
def set_member(
    topic: Topic,
    user: Any,
    role: str,
    can_spend: bool | None = None,
    can_see_sensitive: bool | None = None,
    by: Any = None,
) -> Membership:
    """What is None stays as it is. `by` is the researcher who decides, or None in a command."""
    member = membership(topic, user) or Membership(topic=topic, user=user)
    member.role = role
    if can_spend and role == VIEWER:
        raise InputError("A viewer changes nothing, and so cannot start runs.")
    if can_spend and not member.can_spend and by and (lack := why_not(by, SPEND, topic=topic)):
        raise InputError(f"Only someone who may spend money can let others do so. {lack}")
    if role != OWNER:
        _keep_an_owner(topic, user)
    if can_spend is not None or role == VIEWER:
        member.can_spend = bool(can_spend)
    if can_see_sensitive is not None:
        member.can_see_sensitive = can_see_sensitive
    member.save()
    return member


def membership(topic: Topic, user: Any) -> Membership | None:
    """It stays as it is until the caller's transaction ends."""
    found: Membership | None = _members(topic).filter(user=user).first()
    return found


@transaction.atomic
def remove_member(topic: Topic, user: Any) -> None:
    _keep_an_owner(topic, user)
    if not _members(topic).filter(user=user).delete()[0]:
        raise InputError(f"{user} is not a member of {topic}.")


def _members(topic: Topic) -> Any:
    # The lock keeps two owners from removing each other at once.
    return Topic.objects.select_for_update(no_key=True).get(pk=topic.pk).memberships


def _keep_an_owner(topic: Topic, leaving: Any) -> None:
    owners = _members(topic).filter(role=OWNER, user__is_active=True)
    if list(owners.values_list("user", flat=True)) == [leaving.pk]:
        raise InputError(f"{leaving} is the only owner of {topic}. Make another owner first.")
