"""What pages, commands and the API do with a kind's `create`: estimate it, try it or start it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection, transaction

from agents.models import Run
from agents.runs.cost.estimate import Estimate, estimate
from agents.runs.cost.trial import full_run
from agents.runs.launch import Setup, save, saving
from annotation.errors import InputError

Create = Callable[[Setup], Run]
# Where nothing stops early.
MOST_PLANNED_CALLS = 10_000_000
# A savepoint is set only inside a transaction that somebody else began.
_READS = ("SELECT", "WITH", "SAVEPOINT", "RELEASE", "ROLLBACK TO")


class _Writes(Exception):
    pass


def preview(create: Create, setup: Setup) -> tuple[Run, Estimate]:
    """The run as it would be, and its estimate. Nothing is written."""
    if found := _unsaved(create, setup):
        return found
    with transaction.atomic():
        found = _estimated(create(setup))
        transaction.set_rollback(True)
    return found


def prepare(create: Create, setup: Setup) -> Callable[[], Run]:
    """Work the launch out now. What is returned saves it, and holds the lock for that alone."""
    if found := _unsaved(create, setup):
        return partial(save, found[0])
    return transaction.atomic(lambda: _estimated(create(setup))[0])


def launch_trial(create: Create, create_full: Create, setup: Setup, values: dict[str, Any]) -> Run:
    (_, whole), (_, small) = preview(create_full, setup), preview(create, setup)
    save_trial = prepare(create, setup)
    with saving():
        run = save_trial()
        run.trial_of = full_run(values, whole, small)
        run.save(update_fields=["trial_of"])
    return run


def _unsaved(create: Create, setup: Setup) -> tuple[Run, Estimate] | None:
    """None for a kind that writes rows itself, as the first release had all of them do."""
    try:
        with connection.execute_wrapper(_only_reading):
            return _estimated(create(replace(setup, saves=False)))
    # The last two come of using a run that has no id. With any other cause, they come again.
    except (_Writes, ValueError, ObjectDoesNotExist):
        return None


def _only_reading(execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
    if not sql.lstrip("( \n").upper().startswith(_READS):
        raise _Writes
    return execute(sql, *rest)


def _estimated(run: Run) -> tuple[Run, Estimate]:
    found = estimate(run)
    if found.calls > MOST_PLANNED_CALLS:
        raise InputError(
            f"A run makes at most {MOST_PLANNED_CALLS:,} calls, and this could make "
            f"{found.calls:,}. Check its numbers, or choose fewer claims or a smaller panel."
        )
    return run, found
