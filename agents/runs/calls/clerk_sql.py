"""The statements behind every model call.

They are plain SQL because the ORM takes several times longer to build them than the database does
to run them, and the run's row is locked meanwhile. They run on SQLite and PostgreSQL.
"""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from typing import Any

from django.db import connection

from agents.models import ModelProfile, Run
from agents.providers.base import Reply
from agents.runs.cost.budget import Budget


def lock_run(run_id: int) -> tuple[str, int, Budget]:
    """Its kind, its lease's token and its budget."""
    sql = "SELECT kind, lease_token, budget_dollars, budget_calls FROM agents_run WHERE id = %s"
    for kind, token, dollars, calls in _rows(_locking(sql), run_id):
        return kind, token, Budget(dollars, calls)
    raise Run.DoesNotExist(f"Run {run_id} has been deleted.")


def lock_profiles(ids: Collection[int]) -> list[ModelProfile]:
    """In the order of their ids, so that two runs cannot deadlock."""
    sql = f"SELECT * FROM agents_modelprofile WHERE id IN ({_marks(ids)}) ORDER BY id"
    return list(ModelProfile.objects.raw(_locking(sql), list(ids)))


def saved_replies(run_id: int, keys: Collection[str]) -> dict[str, Reply]:
    sql = f"""
        SELECT key, reply, finish, reported_model,
            input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, problem
        FROM agents_call WHERE run_id = %s AND key IN ({_marks(keys)})
    """
    rows = _rows(sql, run_id, *keys)
    return {key: replace(Reply(*fields), replayed=True) for key, *fields in rows}


def keys_in_flight(run_id: int, keys: Collection[str], now: datetime) -> set[str]:
    sql = f"""
        SELECT key FROM agents_flight
        WHERE run_id = %s AND expires_at > %s AND key IN ({_marks(keys)})
    """
    return {key for (key,) in _rows(sql, run_id, _stamp(now), *keys)}


def slot_holders(profile_id: int, now: datetime) -> list[int]:
    """A run's id for each of the profile's slots that is taken."""
    sql = "SELECT run_id FROM agents_flight WHERE profile_id = %s AND expires_at > %s"
    return [run_id for (run_id,) in _rows(sql, profile_id, _stamp(now))]


def delete_flights(run_id: int, ids: Collection[int]) -> None:
    sql = f"DELETE FROM agents_flight WHERE run_id = %s AND id IN ({_marks(ids)})"
    with connection.cursor() as cursor:
        cursor.execute(sql, [run_id, *ids])


def _rows(sql: str, *parameters: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall()


def _locking(sql: str) -> str:
    """On SQLite, the transaction has locked the whole database already."""
    return f"{sql} FOR NO KEY UPDATE" if connection.features.has_select_for_update else sql


def _marks(values: Collection[object]) -> str:
    """An empty list is a syntax error on PostgreSQL, and NULL matches nothing."""
    return ", ".join(["%s"] * len(values)) or "NULL"


def _stamp(moment: datetime) -> Any:
    return connection.ops.adapt_datetimefield_value(moment)
