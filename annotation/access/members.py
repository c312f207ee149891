"""Adding, changing and removing a topic's members."""

from typing import Any

from django.db import transaction

from annotation.errors import InputError
from annotation.models import Membership, Topic

OWNER = Membership.Role.OWNER
SPEND = "agents.add_run"


def make_founder(user: Any, topic: Topic) -> None:
    """Whoever makes a topic owns it. That gives no right to spend the lab's money."""
    if user is not None:
        rights = {"role": OWNER, "can_see_sensitive": True}
        Membership.objects.get_or_create(topic=topic, user=user, defaults=rights)
        vars(getattr(user, "_wrapped", user)).pop("permissions_by_topic", None)


@transaction.atomic
def set_member(
    topic: Topic, user: Any, role: str, can_spend: bool, can_see_sensitive: bool, by: Any = None
) -> Membership:
    """`by` is the researcher who decides, or None at the command line."""
    current = _members(topic).filter(user=user).first()
    if can_spend and role == Membership.Role.VIEWER:
        raise InputError("A viewer changes nothing, and so cannot start runs.")
    newly_spends = can_spend and not (current and current.can_spend)
    if newly_spends and by is not None and not by.has_perm(SPEND, topic):
        raise InputError("Only someone who may spend money in this topic can let others do so.")
    if role != OWNER:
        _keep_an_owner(topic, user)
    rights = {"role": role, "can_spend": can_spend, "can_see_sensitive": can_see_sensitive}
    return Membership.objects.update_or_create(topic=topic, user=user, defaults=rights)[0]


@transaction.atomic
def remove_member(topic: Topic, user: Any) -> None:
    _keep_an_owner(topic, user)
    if not _members(topic).filter(user=user).delete()[0]:
        raise InputError(f"{user} is not a member of {topic}.")


def _members(topic: Topic) -> Any:
    # The lock keeps two owners from removing each other at once.
    return Topic.objects.select_for_update(no_key=True).get(pk=topic.pk).memberships


def _keep_an_owner(topic: Topic, leaving: Any) -> None:
    if list(_members(topic).filter(role=OWNER).values_list("user", flat=True)) == [leaving.pk]:
        raise InputError(f"{leaving} is the only owner of {topic}. Make another owner first.")
