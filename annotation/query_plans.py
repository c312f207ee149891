"""Keeping PostgreSQL's query plans sound after many rows are written at once."""

from collections.abc import Iterable

from django.db import connection
from django.db.models import Model


def refresh_statistics(models: Iterable[type[Model]]) -> None:
    """Call it after the writing, in its transaction.

    A vacuum during the writing counts the tables as empty. Until the next one, PostgreSQL would
    join them by nested scans, and a report on a few thousand judgments would take minutes.
    """
    if connection.vendor == "postgresql":
        # In one order, so that two writers cannot each hold a table that the other wants.
        tables = sorted(model._meta.db_table for model in models)
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE {', '.join(tables)}")
