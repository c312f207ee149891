"""Doing the steps that a draft is marked with."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction

from annotation.allocation.auxiliary import drop_unused_notices, reword_checks
from annotation.allocation.bulk.clearing import clear, remove
from annotation.allocation.crowds import refusing
from annotation.allocation.locks import locked, with_lock_last
from annotation.allocation.material import pilot_texts
from annotation.allocation.places import allocate, first_queues, set_up_places
from annotation.errors import InputError
from annotation.models import Study
from annotation.studies import life_cycle, redrafting
from annotation.studies.allocating.marks import Step, can_cancel, mark, steps_of
from annotation.worker.tasks import TaskLease

CHANGED = "Its texts or their wording changed meanwhile."


def allocate_marked(lease: TaskLease) -> None:
    """Where the material no longer allows it, a clean draft is left, with the reason."""
    while draft := Study.objects.filter(pk=lease.task.subject).exclude(allocating={}).first():
        try:
            _do_steps(draft, lease)
            return
        except (InputError, IntegrityError) as error:
            lease.check()
            if not can_cancel(draft):
                raise
            with _fenced(draft, lease):
                mark(draft, failure=str(error) if isinstance(error, InputError) else CHANGED)


def _do_steps(draft: Study, lease: TaskLease) -> None:
    steps = steps_of(draft)
    if Step.CLEAR in steps:
        clear(draft, lease)
        drop_unused_notices(draft)
    if Step.RESET in steps:
        redrafting.reset_places(draft, lease)
    if Step.COPY in steps:
        _copy(draft, lease)
    if Step.ALLOCATE in steps:
        lease.note(0, 1, "Drawing the pairs" if draft.draws_pairs else "Dealing the pairs")
        texts = _texts(draft)
        with refusing():
            queues = first_queues(draft)
        allocate(draft, queues, lease)
        # A text that is in no stored pair yet can be deleted, and its row may outlast that.
        if not texts <= _texts(draft):
            raise InputError(CHANGED)
    elif Step.CLEAR in steps:
        set_up_places(draft, lease)
    if Step.OPEN in steps:
        reword_checks(draft, lease)
        _open(draft, lease)
        return
    with _fenced(draft, lease):
        _unmark(draft)
        if draft.draws_pairs:
            life_cycle.label_drawn(draft)


def _texts(draft: Study) -> set[tuple[int, int]]:
    """Those that it may draw from, each with its claim. Ready-made pairs hold theirs."""
    offered = pilot_texts().filter(claim__studies=draft).values_list("pk", "claim")
    return set(offered) if draft.draws_pairs else set()


def _copy(draft: Study, lease: TaskLease) -> None:
    step = "Removing earlier pairs"
    remove(draft.pairs.all(), lease, step)
    facts = draft.allocating
    if original := Study.objects.filter(pk=facts["original"]).first():
        redrafting.copy_pairs(original, draft, facts["last"], lease)
    if not Study.objects.filter(pk=facts["original"]).exists():
        remove(draft.pairs.all(), lease, step)
        with _fenced(draft, lease):
            draft.allocation_failure = "The study that it copies was deleted. Delete this one too."
            draft.save(update_fields=["allocation_failure"])


def _open(draft: Study, lease: TaskLease) -> None:
    def change(now: Study, lock: Callable[[], None]) -> None:
        if life_cycle.as_opened(now) != draft.allocating["seen"]:
            raise InputError(f"{CHANGED} Look at them again, and open it.")
        with transaction.atomic():
            lock()
            with lease.fenced():
                _unmark(now)
                life_cycle.let_in(now)

    lease.note(0, 1, "Opening the study")
    with_lock_last(draft, change)


@contextmanager
def _fenced(draft: Study, lease: TaskLease) -> Iterator[None]:
    """The study's lock comes before the task's, as for whoever cancels it."""
    with transaction.atomic():
        locked(draft)
        with lease.fenced():
            yield


def _unmark(draft: Study) -> None:
    draft.allocating = {}
    draft.save(update_fields=["allocating"])
