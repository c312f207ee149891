"""Writing many rows in short transactions."""

import time
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection
from django.db.models import Model

from annotation.worker.tasks import TaskLease

# A write of more rows goes in batches. One transaction holds this many for about 0.2 s.
MANY_ROWS = 5_000
BATCH_SECONDS = 0.08
# SQLite has no queue: whoever waits for the lock tries again, at the latest after 0.1 s.
REST_SECONDS = 0.11
FIRST_BATCH, LARGEST_BATCH = 200, 20_000

Item = TypeVar("Item")


def in_batches(
    items: Sequence[Item],
    write: Callable[[Sequence[Item]], object],
    lease: TaskLease | None,
    step: str = "",
) -> None:
    """Each batch commits by itself, while the lease is held. Its size follows the last one's time.

    Without a lease, all of them are part of the caller's transaction.
    """
    if lease is None:
        for start in range(0, len(items), LARGEST_BATCH):
            write(items[start : start + LARGEST_BATCH])
        return
    done, size = 0, FIRST_BATCH
    while batch := items[done : done + size]:
        done += len(batch)
        lease.yield_if_stopping()
        with lease.fenced():
            started = time.monotonic()
            write(batch)
            lease.note(done, len(items), step)
        held = max(time.monotonic() - started, 0.001)
        # With a floor, since a slow disk costs as much for a batch of one.
        size = max(FIRST_BATCH, min(int(size * BATCH_SECONDS / held), 2 * size, LARGEST_BATCH))
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            time.sleep(min(held, REST_SECONDS))


def insert(model: type[Model], names: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Rows of database values, with no model built for each. Other fields get their defaults.

    Ids rise in the order of the rows.
    """
    fields = {field.name: field for field in model._meta.concrete_fields if not field.primary_key}
    others = [field for name, field in fields.items() if name not in names]
    defaults = tuple(field.get_db_prep_save(field.get_default(), connection) for field in others)
    columns = [*(fields[name] for name in names), *others]
    quoted = ", ".join(connection.ops.quote_name(str(field.column)) for field in columns)
    slots = f"({', '.join(['%s'] * len(columns))})"
    # Many rows to a statement: after each, Python may run another thread while we hold the lock.
    at_once, left = 30_000 // len(columns), iter(rows)
    with connection.cursor() as cursor:
        while some := [row + defaults for row in islice(left, at_once)]:
            values = ", ".join([slots] * len(some))
            sql = f"INSERT INTO {model._meta.db_table} ({quoted}) VALUES {values}"
            cursor.execute(sql, list(chain.from_iterable(some)))
