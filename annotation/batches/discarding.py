"""Deleting a staging topic, with all that is in it."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

from django.db import connection
from django.db.models import SET_NULL, ForeignKey, Model
from django.db.models.signals import post_delete, pre_delete

from annotation.batches.reach import (
    Reach,
    Rows,
    in_no_pair,
    is_large,
    keys_to,
    pointing_at,
    reach,
    with_ids,
)
from annotation.batches.writing import in_batches
from annotation.errors import InputError
from annotation.models import Assignment, CounterNarrative, Pair
from annotation.models.topics import staging_topics
from annotation.worker.tasks import TaskLease

STEP = "Clearing rows away"
IN_USE = "Some of these rows are still in use elsewhere, so none was cleared away."

# The ids of some rows, and what to do with a batch of them.
Step = tuple[Sequence[int], Callable[[Sequence[int]], object]]


@dataclass(frozen=True)
class _Overall(TaskLease):
    """It notes one step's progress as a part of the whole."""

    before: int
    total: int

    def note(self, done: int, total: int, step: str) -> None:
        super().note(self.before + done, self.total, step)


def discard(lease: TaskLease) -> None:
    """Nothing goes if the topic has meanwhile become an ordinary one.

    Children go first, so whoever takes over after a crash finds the rest from the topic.
    """
    topic = staging_topics().filter(pk=lease.task.subject)
    reached = reach(topic, staged=True)
    in_real_queues = reached.deleted[Assignment].filter(participant__study__topic__staging=False)
    if any(rows.exists() for rows in (*reached.blocking.values(), in_real_queues)):
        raise InputError(IN_USE)
    steps = list(_steps(reached))
    if not is_large(topic, staged=True):
        with lease.fenced():
            for ids, write in steps:
                in_batches(ids, write, None)
        return
    done, total = 0, sum(len(ids) for ids, _ in steps)
    for ids, write in steps:
        in_batches(ids, write, _Overall(lease.task, lease.token, done, total), STEP)
        done += len(ids)


def _steps(reached: Reach) -> Iterator[Step]:
    """It only reads, so it needs no lock."""
    pointing: dict[type[Model], list[type[Model]]] = {model: [] for model in reached.deleted}
    for model, going in reached.deleted.items():
        for key in keys_to(model):
            if key.remote_field.on_delete is SET_NULL or (key.model is model and key.null):
                # Also in rows that go, since a later batch may hold them.
                yield _ids(pointing_at(key, going)), partial(_empty, key)
            elif key.model is not model and key.model in pointing:
                pointing[model].append(key.model)
    for model in TopologicalSorter[Any](pointing).static_order():
        write = _delete_pairs if model is Pair else partial(_delete, model)
        yield _ids(reached.deleted[model]), write


def _ids(rows: Rows) -> Sequence[int]:
    """In the table's order, so that a batch touches few pages."""
    return array("q", rows.order_by("pk").values_list("pk", flat=True).iterator(10_000))


def _empty(key: ForeignKey, ids: Sequence[int]) -> None:
    with_ids(key.model, ids).update(**{key.name: None})


def _delete_pairs(ids: Sequence[int]) -> None:
    """A topic's studies share the notices of attention checks. Each goes with its last pair."""
    notices = with_ids(Pair, ids).filter(second__origin=CounterNarrative.Origin.CHECK)
    shown = with_ids(CounterNarrative, set(notices.values_list("second", flat=True)))
    _delete(Pair, ids)
    shown.filter(in_no_pair()).delete()


def _delete(model: type[Model], ids: Sequence[int]) -> None:
    if pre_delete.has_listeners(model) or post_delete.has_listeners(model):
        with_ids(model, ids).delete()
    else:
        delete_where(model, "id", ids)


def delete_where(model: type[Model], column: str, ids: Sequence[int]) -> None:
    """It builds no model, and deletes nothing else."""
    with connection.cursor() as cursor:
        listed = ", ".join(map(str, ids))
        cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE {column} IN ({listed})")
