"""Running the few statements that are too frequent to build in the ORM each time."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model


def first_row(sql: str, *parameters: Any) -> Any:
    with _cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone()


def changes(sql: str, *parameters: Any) -> bool:
    """Whether it changed any row."""
    with _cursor() as cursor:
        cursor.execute(sql, parameters)
        return bool(cursor.rowcount)


class Reader:
    """Builds a model from its columns. `raw()` would work out how for every query."""

    def __init__(self, model: type[Model]) -> None:
        self._model, table, fields = model, model._meta.db_table, model._meta.concrete_fields
        self.names = [field.attname for field in fields]
        self.columns = ", ".join(f'{table}."{field.column}"' for field in fields)
        self._converters = [
            (place, column, convert)
            for place, column in enumerate(field.get_col(table) for field in fields)
            for source in (
                connection.ops.get_db_converters(column),
                column.get_db_converters(connection),
            )
            for convert in source
        ]

    def instance(self, row: Sequence[Any]) -> Any:
        values = list(row)
        for place, column, convert in self._converters:
            values[place] = convert(values[place], column, connection)
        return self._model.from_db(DEFAULT_DB_ALIAS, self.names, values)


reader = cache(Reader)


def _cursor() -> Any:
    cursor = connection.cursor()
    if connection.vendor == "postgresql":
        from psycopg import Cursor

        # Unlike Django's, it lets PostgreSQL keep a plan. Planning took longer than running.
        cursor.cursor = Cursor(connection.connection)
    return cursor
