"""Who can log in, and the rule that some superuser always can."""

from collections.abc import Iterable
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils import timezone

from annotation.errors import InputError
from cnstudy.models import User


def with_lockouts(users: QuerySet[User]) -> QuerySet[User]:
    """Adds `locked_out`, by django-axes' count of recent failures from one address."""
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    recent = AccessAttempt.objects.filter(username=OuterRef("username"), attempt_time__gte=since)
    by_address = recent.values("ip_address").annotate(failures=Sum("failures_since_start"))
    locks = by_address.filter(failures__gte=settings.AXES_FAILURE_LIMIT)
    return users.annotate(locked_out=Exists(locks))


def state_of(user: Any) -> str:
    """Of a row from `with_lockouts`."""
    if not user.is_active:
        return "Deactivated"
    if not user.is_staff or not user.has_usable_password():
        return "Cannot log in"
    return "Locked out" if user.locked_out else "Active"


def keep_a_superuser(leaving: Iterable[User]) -> None:
    """Call it in the transaction that shuts them out, so that two cannot remove each other."""
    superusers = User.objects.filter(is_superuser=True, is_active=True, is_staff=True)
    able = superusers.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).order_by("pk")
    # A page that only asks has no transaction, and needs no lock.
    found = list(able.select_for_update(no_key=True) if connection.in_atomic_block else able)
    if found and set(found) <= set(leaving):
        are = "is the only superuser" if len(found) == 1 else "are the only superusers"
        raise InputError(
            f"{' and '.join(map(str, found))} {are} who can log in, and nobody else could manage "
            "accounts. Make another account a superuser first, under Users."
        )


@transaction.atomic
def deactivate(users: list[User]) -> None:
    keep_a_superuser(users)
    User.objects.filter(pk__in=[user.pk for user in users]).update(is_active=False)
