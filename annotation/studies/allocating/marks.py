"""Marking a draft as being allocated, and getting that done.

The mark lists steps that can all be done again from the start, so it is all that a crash needs.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from annotation.allocation.bulk.clearing import allocated, are_many
from annotation.allocation.locks import current, locked
from annotation.errors import InputError
from annotation.models import Study, Task
from annotation.worker import tasks
from annotation.worker.tasks import TaskLease

CANCELLED = "It was cancelled."

# Called once a draft is marked: `allocate_here`, `see_allocated` or `leave_to_worker`.
Finish = Callable[[Study], None]


class Step(StrEnum):
    CLEAR = "clear"
    # Its annotators start afresh, since it went back to draft.
    RESET = "reset"
    # Ready-made pairs, from the `original` study up to its `last` pair.
    COPY = "copy"
    ALLOCATE = "allocate"
    # If its wording and design are still as `seen`.
    OPEN = "open"


# A researcher may think better of these. Without the others, the draft would be left half made.
OPTIONAL = (Step.ALLOCATE, Step.OPEN)


def steps_of(study: Study) -> list[str]:
    return list(study.allocating.get("steps", ()))


def needs_batches(draft: Study) -> bool:
    """Whether replacing what it has now is too much for one transaction."""
    return bool(draft.pk) and (bool(draft.allocating) or are_many(*allocated(draft)))


def mark(draft: Study, *steps: Step, failure: str = "", **facts: Any) -> None:
    """Call it with the draft locked. These steps take the place of any optional ones.

    `last_own` is the last pair that it had before, so that clearing knows what came after.
    """
    if not draft.allocating:
        facts.setdefault("last_own", draft.pairs.aggregate(last=Max("pk"))["last"] or 0)
    owed = [step for step in steps_of(draft) if step not in OPTIONAL]
    listed = [step.value for step in Step if step in (*owed, *steps)]
    draft.allocating = draft.allocating | facts | {"steps": listed} if listed else {}
    draft.allocation_failure = failure
    draft.save(update_fields=["allocating", "allocation_failure"])


def stop_work(draft: Study) -> None:
    """Call it right after locking a draft whose mark is to change. Its worker can save no more."""
    tasks.cancel(Task.ALLOCATE, draft.pk)


def can_cancel(study: Study) -> bool:
    return any(step in OPTIONAL for step in steps_of(study))


def cancel(study: Study, finish: Finish) -> None:
    """It stays a draft with the design that was saved. What was half written is cleared away."""
    with transaction.atomic():
        draft = locked(study)
        if not can_cancel(draft):
            raise InputError(f"The study “{draft.name}” has no allocation left to cancel.")
        stop_work(draft)
        mark(draft, failure=CANCELLED)
    if draft.allocating:
        finish(draft)


def leave_to_worker(study: Study) -> None:
    """For a page, which then shows the progress."""
    tasks.request(Task.ALLOCATE, study.pk)


def allocate_here(study: Study) -> None:
    """For a command or a script. It needs no worker."""
    wait_for(study)
    _require_success(study)


def see_allocated(study: Study) -> None:
    """For an API call, which must answer with the result."""
    while current(study).allocating:
        tasks.see_done(Task.ALLOCATE, study.pk, _work)
    _require_success(study)


def wait_for(study: Study) -> None:
    """Finish what somebody began, however that ends."""
    while current(study).allocating:
        tasks.do_here(Task.ALLOCATE, study.pk, _work)
    study.refresh_from_db()


def request_lost_allocations() -> None:
    """For marked drafts that have no task, as after a restore or an interrupted command."""
    task = Task.objects.filter(kind=Task.ALLOCATE, subject=OuterRef("pk"))
    lost = Study.objects.filter(~Exists(task), status=Study.Status.DRAFT).exclude(allocating={})
    for pk in lost.values_list("pk", flat=True):
        tasks.request(Task.ALLOCATE, pk)


def _require_success(study: Study) -> None:
    study.refresh_from_db()
    if study.allocation_failure:
        raise InputError(
            f"The study “{study.name}” is saved as a draft, but its allocation was not finished. "
            f"{study.allocation_failure}"
        )


def _work(lease: TaskLease) -> None:
    # It rests on the life cycle, which marks drafts.
    from annotation.studies.allocating.work import allocate_marked

    allocate_marked(lease)
