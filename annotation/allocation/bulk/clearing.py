"""Removing what was allocated."""

from array import array
from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db.models import Q, QuerySet

from annotation.batches import writing
from annotation.batches.discarding import delete_where
from annotation.batches.writing import in_batches
from annotation.models import Assignment, Judgment, Pair, Revision, Study
from annotation.worker.tasks import TaskLease

# What points at a row, and goes with it.
_CHILDREN: dict[Any, tuple[str, list[Any]]] = {
    Assignment: ("assignment_id", [Judgment, Revision]),
    Pair: ("pair_id", [Assignment]),
}


def allocated(study: Study) -> tuple[QuerySet[Assignment], QuerySet[Pair]]:
    """Ready-made pairs are none of it, nor are checks that came with them and were never dealt."""
    pairs = study.pairs.all()
    if not study.draws_pairs:
        extras = Q(pair_type=Pair.Type.PRACTICE)
        if study.opened_at or study.allocating:
            dealt_from = study.allocating.get("last_own", 0)
            extras |= Q(pair_type__in=Pair.AUXILIARY, pk__gt=dealt_from)
        pairs = pairs.filter(extras)
    return Assignment.objects.filter(participant__study=study), pairs


def are_many(*rows: QuerySet[Any]) -> bool:
    """Whether any of these is too much for one transaction. It counts no further than that."""
    return any(own.order_by()[writing.MANY_ROWS :].exists() for own in rows)


def clear(draft: Study, lease: TaskLease | None = None) -> None:
    assignments, pairs = allocated(draft)
    remove(assignments, lease, "Removing earlier assignments")
    remove(pairs, lease, "Removing earlier pairs")


def remove(rows: QuerySet[Any], lease: TaskLease | None = None, step: str = "") -> int:
    """Assignments, or pairs that nobody has judged, with no model built. Returns how many."""
    ids = array("q", sorted(rows.values_list("pk", flat=True)))
    in_batches(ids, partial(_delete, rows.model), lease, step)
    return len(ids)


def _delete(model: Any, ids: Sequence[int]) -> None:
    key, children = _CHILDREN[model]
    for child in children:
        delete_where(child, key, ids)
    delete_where(model, "id", ids)
