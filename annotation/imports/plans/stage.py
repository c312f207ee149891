"""New rows on their way in: written to a staging topic, and then moved to their places at once."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain
from typing import Any

from django.db import connection
from django.db.models import BooleanField, CharField, Field, IntegerField, Model, TextField

from annotation.batches.staging import hidden_slug
from annotation.batches.writing import in_batches, insert
from annotation.models import Topic
from annotation.query_plans import refresh_statistics
from annotation.worker.tasks import TaskLease

Values = tuple[Any, ...]
# The fields by which a topic tells its claims, studies and panels apart.
NAMES = ("key", "slug", "name")


class Stage:
    """`topic` is where the rows go. Without a lease, all is part of the caller's transaction."""

    def __init__(
        self, topic: Topic, staging: Topic, lease: TaskLease | None, wrote: Callable[[int], None]
    ) -> None:
        self.topic, self._staging, self._lease, self._wrote = topic, staging, lease, wrote
        self.models: set[type[Model]] = set()
        self._moves: list[Callable[[], object]] = []
        self._staged: set[int] = set()
        self._is_new = topic.pk is None
        # A new topic is the staging topic itself, so nothing has to move.
        topic.pk = topic.pk or staging.pk

    def add(self, rows: Sequence[Model], under: str) -> None:
        """Write unsaved rows and give them their ids. `under` is the field they hang by."""
        if not rows:
            return
        model = type(rows[0])
        fields = [field for field in model._meta.concrete_fields if not field.primary_key]
        columns = {field.name: _column(field, rows) for field in fields}
        if under == "topic":
            columns[under] = [self._staging.pk] * len(rows)
        else:
            columns[under] = self._parent_ids(rows, under)
        path = under if under == "topic" else f"{under}__topic"
        ids = self._write(model, columns, path)
        for row, pk in zip(rows, ids, strict=True):
            row.pk, row._state.adding, row._state.db = pk, False, connection.alias
            self._staged.add(id(row))
        if under == "topic" and not self._is_new:
            moving = model._base_manager.filter(topic=self._staging, pk__range=(ids[0], ids[-1]))
            self._moves.append(partial(moving.update, topic=self.topic))

    def insert(self, model: type[Model], names: Sequence[str], rows: Sequence[Values]) -> None:
        """Rows of database values, which hang on staged rows."""

        def write(batch: Sequence[Values]) -> None:
            insert(model, names, batch)
            self._wrote(len(batch))

        in_batches(rows, write, self._lease)
        self.models.add(model)
        if self._lease and rows:
            # The next rows' foreign keys are looked up in this table.
            refresh_statistics([model])

    def change(self, rows: Sequence[Model], names: Sequence[str]) -> None:
        """Have the last step save these fields of stored rows."""
        if rows:
            model = type(rows[0])
            columns = [_column(model._meta.get_field(name), rows) for name in names]
            values = list(zip([row.pk for row in rows], *columns, strict=True))
            self._moves.append(partial(_update, model, "id", names, values))

    def publish(self) -> None:
        """Call it in the last transaction."""
        if self._is_new:
            self.topic._state.adding = False
            self.topic.save(force_update=True)
        for move in self._moves:
            move()

    def _parent_ids(self, rows: Sequence[Model], under: str) -> list[int]:
        """A row of a stored parent waits under a stand-in, where no reader looks."""
        parents = [getattr(row, under) for row in rows]
        stored = list({each.pk: None for each in parents if id(each) not in self._staged})
        stand_ins: dict[int, int] = {}
        if stored:
            model = type(parents[0])
            name = next(name for name in NAMES if hasattr(model, name))
            columns: dict[str, list[Any]] = {
                "topic": [self._staging.pk] * len(stored),
                name: [hidden_slug() for _ in stored],
            }
            for field in model._meta.concrete_fields:
                if not field.primary_key and field.name not in columns:
                    columns[field.name] = _column(field, [model() for _ in stored])
            stand_ins = dict(zip(stored, self._write(model, columns, "topic"), strict=True))
            moves = [(stand_in, pk) for pk, stand_in in stand_ins.items()]
            self._moves.append(partial(_update, type(rows[0]), under, [under], moves))
        return [stand_ins.get(each.pk, each.pk) for each in parents]

    def _write(self, model: type[Model], columns: dict[str, list[Any]], path: str) -> list[int]:
        """The rows' ids. They rise in the order of insertion, and nobody else writes here."""
        values = list(zip(*columns.values(), strict=True))
        self.insert(model, list(columns), values)
        staged = model._base_manager.filter(**{path: self._staging}).order_by()
        return sorted(staged.values_list("pk", flat=True))[-len(values) :]


def _column(field: Any, rows: Sequence[Model]) -> list[Any]:
    """A field's database values. Rows that point at ones that were unsaved learn their ids."""
    if field.is_relation:
        for row in rows:
            if (related := field.get_cached_value(row, None)) is not None:
                vars(row)[field.attname] = related.pk
    if field.is_relation or isinstance(field, CharField | TextField | IntegerField | BooleanField):
        return [getattr(row, field.attname) for row in rows]
    return [field.get_db_prep_save(field.pre_save(row, True), connection) for row in rows]


def _update(model: type[Model], by: str, names: Sequence[str], rows: Sequence[Values]) -> None:
    """Each row is a value of `by`, then one for each name. `bulk_update` is far slower."""
    fields: list[Any] = [model._meta.get_field(name) for name in (by, *names)]
    quote, table = connection.ops.quote_name, model._meta.db_table
    key, *values = (_typed(f"given.column{place}", field) for place, field in enumerate(fields, 1))
    changes = ", ".join(f"{quote(f.column)} = {v}" for f, v in zip(fields[1:], values, strict=True))
    slots, at_once = f"({', '.join(['%s'] * len(fields))})", 30_000 // len(fields)
    with connection.cursor() as cursor:
        for start in range(0, len(rows), at_once):
            some = rows[start : start + at_once]
            cursor.execute(
                f"UPDATE {table} SET {changes} FROM (VALUES {', '.join([slots] * len(some))}) "
                f"AS given WHERE {table}.{quote(fields[0].column)} = {key}",
                list(chain.from_iterable(some)),
            )


def _typed(value: str, field: "Field[Any, Any]") -> str:
    """PostgreSQL takes a column of nulls for text. SQLite would cast a date to a number."""
    if connection.vendor == "sqlite" or isinstance(field, CharField):
        return value
    return f"CAST({value} AS {field.cast_db_type(connection)})"
