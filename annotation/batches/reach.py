"""The rows that a deletion would reach, as querysets. Django's own collector loads each one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import Any

from django.db.models import (
    CASCADE,
    PROTECT,
    RESTRICT,
    SET_NULL,
    Exists,
    ForeignKey,
    Model,
    OuterRef,
    Q,
    QuerySet,
)
from django.db.models.expressions import RawSQL

from annotation.batches import writing
from annotation.models import Assignment, Pair, Participant, Topic

Rows = QuerySet[Any]


@dataclass(frozen=True)
class Reach:
    # Each model comes after those that it goes with.
    deleted: dict[type[Model], Rows]
    # Rows that stay, by the field that would be emptied.
    emptied: dict[ForeignKey, Rows]
    # Rows that forbid the deletion, by the field with which they do.
    blocking: dict[ForeignKey, Rows]


def reach(rows: Rows, staged: bool = False) -> Reach:
    """With `staged`, they are staging topics, whose own studies and runs do not protect them."""
    deleted = {rows.model: rows.model._base_manager.filter(pk__in=rows.values("pk"))}
    for model, keys in _cascades(rows.model, staged).items():
        deleted[model] = _hanging(model, {key: deleted[key.related_model] for key in keys})

    emptied, blocking = {}, {}
    for model, going in deleted.items():
        for key in keys_to(model):
            rule = key.remote_field.on_delete
            pointing = pointing_at(key, going)
            if (staged or rule is not PROTECT) and key.model in deleted:
                pointing = _outside(pointing, "pk", deleted[key.model])
            if rule is SET_NULL:
                emptied[key] = pointing
            elif rule in (PROTECT, RESTRICT):
                blocking[key] = pointing
    return Reach(deleted, emptied, blocking)


def is_large(rows: Rows, staged: bool = False) -> bool:
    """Whether more would go than one transaction should hold. It reads no more than that."""
    left = writing.MANY_ROWS

    def some(found: Rows) -> set[int]:
        return set(found.order_by().values_list("pk", flat=True)[: left + 1])

    ids = {rows.model: some(rows)}
    left -= len(ids[rows.model])
    for model, keys in _cascades(rows.model, staged).items():
        if left < 0:
            break
        ids[model] = set().union(*(some(pointing_at(key, ids[key.related_model])) for key in keys))
        left -= len(ids[model])
    return left < 0


def with_ids(model: type[Model], ids: Iterable[int]) -> Rows:
    """Django would check each id again for every query, and that under the write lock."""
    listed = ", ".join(map(str, map(int, ids)))
    rows = model._base_manager
    return rows.filter(pk__in=RawSQL(listed, ())) if listed else rows.none()


def in_no_pair() -> Q:
    """Of texts. A staged pair holds its texts too."""
    text, pairs = OuterRef("pk"), Pair._base_manager
    return Q(~Exists(pairs.filter(first=text)), ~Exists(pairs.filter(second=text)))


def keys_to(model: type[Model]) -> Iterator[Any]:
    for relation in model._meta.get_fields(include_hidden=True):
        if not relation.concrete and (relation.one_to_many or relation.one_to_one):
            yield relation.remote_field


def pointing_at(key: ForeignKey, rows: Rows | set[int]) -> Rows:
    return key.model._base_manager.filter(**{f"{key.name}__in": rows})


def _hanging(model: type[Model], parents: dict[ForeignKey, Rows]) -> Rows:
    """Only the ways that add a row are kept, so that the queries which rest on it stay plain."""
    ways: dict[ForeignKey, Rows] = {}
    for key, going in parents.items():
        added = pointing_at(key, going)
        for earlier in ways:
            added = _outside(added, earlier.name, parents[earlier])
        if added.exists():
            ways[key] = pointing_at(key, going)
    if len(ways) < 2:
        return next(iter(ways.values()), model._base_manager.none())
    first, *others = (way.order_by().values("pk") for way in ways.values())
    return model._base_manager.filter(pk__in=first.union(*others))


def _outside(rows: Rows, name: str, others: Rows) -> Rows:
    # For a long NOT IN, as for an OR of two INs, PostgreSQL reads the list again for every row.
    return rows.filter(~Exists(others.filter(pk=OuterRef(name))))


def _cascades(root: type[Model], staged: bool) -> dict[type[Model], list[Any]]:
    """For each model that goes with the root, parents first, the foreign keys by which it does."""
    found: dict[type[Model], list[Any]] = {}
    waiting = [root]
    for model in waiting:
        for key in keys_to(model):
            goes = key.remote_field.on_delete is CASCADE or (staged and model is Topic)
            # A row that hangs on another of its own table has the same parent too.
            if goes and key.model is not model:
                if key.model not in found:
                    waiting.append(key.model)
                found.setdefault(key.model, []).append(key)
    if Participant in found and not staged:
        # Only a staged queue can hold another study's pairs, and looking for one takes seconds.
        found[Assignment] = [key for key in found[Assignment] if key.related_model is not Pair]
    parents = {model: [key.related_model for key in keys] for model, keys in found.items()}
    order = TopologicalSorter[Any](parents).static_order()
    return {model: found[model] for model in order if model is not root}
