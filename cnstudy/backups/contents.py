"""What a backup holds, and how its values are written."""

import base64
from datetime import date, time, timedelta
from typing import Any

from django.apps.registry import Apps
from django.db import models
from django.utils.duration import duration_iso_string

FORMAT = 1
MANIFEST = "manifest.json"
# Logins, and who is working on what at this instant, mean nothing after a restore.
_PASSING = ("sessions.", "axes.", "agents.worker", "annotation.task", "annotation.largeimport")
# Written empty. API keys stay on their server, since a backup also holds what decrypts them.
WITHHELD = {"agents.StoredKey.encrypted"}


def all_tables(apps: Apps) -> list[type[models.Model]]:
    found = apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def kept_tables(apps: Apps) -> list[type[models.Model]]:
    return [model for model in all_tables(apps) if not model._meta.label_lower.startswith(_PASSING)]


def member_name(table: str) -> str:
    return f"tables/{table}.jsonl"


def as_text(value: Any) -> str:
    """For what JSON has no type for. A field's `to_python` reads each back, to the microsecond."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return str(value)
