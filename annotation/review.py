"""A researcher's decision on whether annotators may see a text."""

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotation.errors import InputError
from annotation.models import CounterNarrative, Pair


@transaction.atomic
def review_texts(texts: QuerySet[CounterNarrative], status: str, reviewer_id: int | None) -> None:
    changing = texts.exclude(status=status)
    # An imported study shows its texts to nobody, so their status is free.
    opened = Pair.objects.exclude(study__opened_at=None)
    in_use = changing.filter(
        Q(pk__in=opened.values("first_id")) | Q(pk__in=opened.values("second_id"))
    ).first()
    if in_use:
        raise InputError(f"{in_use} is in a study that has opened, so its status is fixed.")
    changing.update(status=status, reviewed_by=reviewer_id, reviewed_at=timezone.now())
