"""The rows that a deletion would reach, as querysets. Django's own collector loads each one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from graphlib import TopologicalSorter
from operator import or_
from typing import Any

from django.db.models import CASCADE, PROTECT, RESTRICT, SET_NULL, ForeignKey, Model, Q, QuerySet

Rows = QuerySet[Any]


@dataclass(frozen=True)
class Reach:
    # Each model comes after those that it goes with.
    deleted: dict[type[Model], Rows]
    # Rows that stay, by the field that would be emptied.
    emptied: dict[ForeignKey, Rows]
    # Rows that forbid the deletion, by the field with which they do.
    blocking: dict[ForeignKey, Rows]


def reach(rows: Rows) -> Reach:
    deleted = {rows.model: rows.model._base_manager.filter(pk__in=rows.values("pk"))}
    cascades = _cascades(rows.model)
    parents = {model: [key.related_model for key in keys] for model, keys in cascades.items()}
    for model in TopologicalSorter[Any](parents).static_order():
        if model is not rows.model:
            ways = (_pointing(key, deleted[key.related_model]) for key in cascades[model])
            found = model._base_manager.filter(reduce(or_, ways))
            # The database drops an empty branch from every query that rests on it.
            deleted[model] = found if found.exists() else found.none()

    emptied, blocking = {}, {}
    for model, going in deleted.items():
        for key in _keys_to(model):
            rule = key.remote_field.on_delete
            pointing = key.model._base_manager.filter(_pointing(key, going))
            if rule is not PROTECT and key.model in deleted:
                pointing = pointing.exclude(pk__in=deleted[key.model])
            if rule is SET_NULL:
                emptied[key] = pointing
            elif rule in (PROTECT, RESTRICT):
                blocking[key] = pointing
    return Reach(deleted, emptied, blocking)


def _cascades(root: type[Model]) -> dict[type[Model], list[Any]]:
    """For each model that goes with the root, the foreign keys by which it does."""
    found: dict[type[Model], list[Any]] = {}
    waiting = [root]
    for model in waiting:
        for key in _keys_to(model):
            # A row that hangs on another of its own table has the same parent too.
            if key.remote_field.on_delete is CASCADE and key.model is not model:
                if key.model not in found:
                    waiting.append(key.model)
                found.setdefault(key.model, []).append(key)
    return found


def _keys_to(model: type[Model]) -> Iterator[Any]:
    for relation in model._meta.get_fields(include_hidden=True):
        if not relation.concrete and (relation.one_to_many or relation.one_to_one):
            yield relation.remote_field


def _pointing(key: ForeignKey, rows: Rows) -> Q:
    return Q(**{f"{key.name}__in": rows})
