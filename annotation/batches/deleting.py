"""Deleting rows that readers can see: at once if they are few, and else by hiding them."""

from typing import Any

from django.db import transaction
from django.db.models import (
    CASCADE,
    SET_NULL,
    CharField,
    Exists,
    Model,
    OuterRef,
    ProtectedError,
    RestrictedError,
    UniqueConstraint,
    Value,
)
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from annotation.batches.reach import Rows, is_large, keys_to, pointing_at, with_ids
from annotation.batches.staging import hidden_slug, new_staging_topic
from annotation.errors import InputError
from annotation.models import (
    Claim,
    CounterNarrative,
    Membership,
    Pair,
    Participant,
    Stimulus,
    Study,
    Task,
)
from annotation.models.topics import Topic
from annotation.worker import tasks

# Each of the chosen rows is moved in the one short step. What hangs on them has no limit.
MAX_CHOSEN = 25_000
HELD = "Nothing was deleted, since other work is using it just now. Wait a moment, and try again."


def can_hide(model: type[Model]) -> bool:
    return model in (Topic, CounterNarrative) or hasattr(model, "topic")


def too_many(rows: Rows) -> str:
    """Why these cannot go in one deletion, or ""."""
    if not rows.order_by()[MAX_CHOSEN:].exists():
        return ""
    whole = "their claims or their topic" if rows.model is CounterNarrative else "their topic"
    return (
        f"At most {MAX_CHOSEN:,} {rows.model._meta.verbose_name_plural} can be deleted at a time. "
        f"Narrow the list with a filter or a search, or delete {whole}."
    )


def delete(rows: Rows) -> int | None:
    """They are gone for every reader when it commits.

    Where a worker has yet to discard them, it returns the id of their staging topic.
    """
    if reason := too_many(rows):
        raise InputError(reason)
    model = rows.model
    rows = with_ids(model, rows.values_list("pk", flat=True))
    large = can_hide(model) and is_large(rows)
    with transaction.atomic():
        if large:
            return _hide(rows)
        try:
            rows.delete()
        except (ProtectedError, RestrictedError) as error:
            raise InputError(HELD) from error
        return None


def _hide(rows: Rows) -> int | None:
    # On PostgreSQL, this waits for whoever is adding a row that points at one of them.
    if not (ids := list(rows.select_for_update().order_by("pk").values_list("pk", flat=True))):
        return None
    if rows.model is Topic:
        _let_go(rows)
        Membership.objects.filter(topic__in=rows).delete()
        rows.update(staging=True, **_freed_names(Topic))
        for pk in ids:
            tasks.request(Task.DISCARD, pk)
        return ids[-1]
    staging = new_staging_topic()
    if rows.model is CounterNarrative:
        _let_go(rows)
        _move_texts(rows, staging)
        return staging.pk
    if rows.model is Study:
        _end_studies(rows, staging)
    if rows.model is Claim:
        # A pair holds its claim too, but a text that is shown alone holds only itself.
        if Stimulus._base_manager.filter(text__claim__in=rows).exists():
            raise InputError(HELD)
        Study.claims.through.objects.filter(claim__in=rows).delete()
        _drop_records(CounterNarrative._base_manager.filter(claim__in=rows))
    _let_go(rows)
    rows.update(topic=staging, **_freed_names(rows.model))
    return staging.pk


def _let_go(rows: Rows) -> None:
    """What holds a part of them holds the rows themselves too, so no more need be read."""
    for key in keys_to(rows.model):
        if key.remote_field.on_delete is SET_NULL:
            pointing_at(key, rows).update(**{key.name: None})
        elif key.remote_field.on_delete is not CASCADE and pointing_at(key, rows).exists():
            raise InputError(HELD)


def _end_studies(studies: Rows, staging: Topic) -> None:
    """Their own texts lie among a topic's, so those move by themselves."""
    opened = Participant.objects.filter(study__in=studies.exclude(opened_at=None))
    # An answer that is on its way must not be acknowledged.
    opened.exclude(consented_at=None).update(revoked_at=timezone.now())
    pairs, text = Pair._base_manager.exclude(study__in=studies), OuterRef("pk")
    alone = Exists(Stimulus._base_manager.exclude(study__in=studies).filter(text=text))
    shared = Exists(pairs.filter(first=text)) | Exists(pairs.filter(second=text)) | alone
    drafted = CounterNarrative._base_manager.filter(drafted_for__in=studies)
    if drafted.filter(shared).exists():
        raise InputError(HELD)
    _move_texts(drafted, staging)


def _move_texts(texts: Rows, staging: Topic) -> None:
    _drop_records(texts)
    stand_in = Claim.objects.create(topic=staging, key=hidden_slug())
    texts.update(claim=stand_in, **_freed_names(CounterNarrative))


def _drop_records(texts: Rows) -> None:
    """How texts were written and checked. Their runs stay, and would go on showing that."""
    for key in keys_to(CounterNarrative):
        if key.remote_field.on_delete is CASCADE:
            # Each record looks for its text, since the texts may be a million and have none.
            of_these = Exists(texts.filter(pk=OuterRef(key.name)))
            key.model._base_manager.filter(of_these).delete()


def _freed_names(model: type[Model]) -> dict[str, Any]:
    """Changes that free the rows' unique names, and keep those of several topics apart."""
    constraints = (each for each in model._meta.constraints if isinstance(each, UniqueConstraint))
    unique = {name for constraint in constraints for name in constraint.fields}
    own = Concat(Value("staged:"), Cast("pk", CharField()))
    return {
        field.name: own
        for field in model._meta.fields
        if isinstance(field, CharField) and (field.unique or field.name in unique)
    }
