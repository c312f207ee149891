"""The lock on a study, under which its queues change."""

from collections.abc import Callable
from typing import TypeVar

from django.db import IntegrityError
from django.db.models import Count, Max, Sum
from django.db.models.functions import Length

from annotation.allocation.material import APPROVED, replies
from annotation.errors import InputError
from annotation.models import Claim, Pair, Study

ATTEMPTS = 3
# They change by themselves while people judge.
_RESTLESS = ("refit", "refit_basis")

Result = TypeVar("Result")


class Overtaken(Exception):
    """What was worked out without the lock no longer holds."""


def locked(study: Study) -> Study:
    """The study as it is now. Changes to its queues take this lock first, and so take turns."""
    return _present(Study.objects.select_for_update(no_key=True).filter(pk=study.pk).first(), study)


def current(study: Study) -> Study:
    """The same, with no lock."""
    return _present(Study.objects.filter(pk=study.pk).first(), study)


def lock_opened(study: Study) -> Study:
    study = locked(study)
    require_opened(study)
    return study


def require_opened(study: Study) -> None:
    if study.opened_at is None:
        raise InputError(f"The study “{study.name}” has never opened, so nobody has a queue in it.")


def require_allocated(study: Study) -> None:
    """For whatever would read or change its pairs, places or assignments."""
    if study.allocating:
        raise InputError(
            f"The study “{study.name}” is being allocated. Try again when that is done: its page "
            "shows how far it is."
        )


def with_lock_last(study: Study, change: Callable[[Study, Callable[[], None]], Result]) -> Result:
    """For a change that takes long to work out, and little time to write.

    `change` gets the study as it is now, and a function to call first thing in its transaction.
    That locks the study and, if it or its material has changed since, has `change` start again.
    """
    for _ in range(ATTEMPTS):
        now = current(study)
        stamp = _stamp(now)

        def lock(seen: object = stamp) -> None:
            if _stamp(locked(study)) != seen:
                raise Overtaken

        try:
            return change(now, lock)
        except Overtaken:
            continue
        except IntegrityError:
            # Staged rows are written before the lock, and what they point at may have gone.
            if _stamp(current(study)) == stamp:
                raise
    raise InputError(
        f"The study “{study.name}” or its texts kept changing meanwhile, so nothing was done. "
        "Try again once imports and reviews in its topic have ended."
    )


def _stamp(study: Study) -> object:
    """It is read under the lock, so it sums up whatever there may be a million of."""
    fields = [field.attname for field in Study._meta.fields if field.name not in _RESTLESS]
    texts = replies().filter(claim__topic=study.topic_id, status=APPROVED)
    # An open study's own checks and adaptive pairs come and go with its annotators.
    own = study.pairs.filter(pair_type__in=(Pair.Type.ORDINARY, Pair.Type.HIGH, Pair.Type.LOW))
    return (
        [getattr(study, name) for name in fields],
        list(study.questions.values_list("pk", "kpi__question")),
        # Saving a design on scales makes these anew.
        list(study.scales.values_list("pk", "aim")),
        list(Claim.objects.filter(studies=study).order_by("pk").values_list("pk", "text")),
        texts.aggregate(Count("pk"), Max("reviewed_at"), ids=Sum("pk"), size=Sum(Length("text"))),
        own.count(),
    )


def _present(found: Study | None, study: Study) -> Study:
    if found is None:
        raise InputError(f"The study “{study.name}” has been deleted.")
    return found
