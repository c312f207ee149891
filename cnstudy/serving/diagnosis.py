"""What `cnstudy doctor` looks at. Nothing here writes, calls a model or prints a secret."""

import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from agents.models import ModelProfile, Worker
from agents.providers.base import ProviderError
from agents.providers.http.keys import key_of
from agents.workers import SILENCE
from annotation.studies.invites import LOOPBACK_WARNING, links_are_local, site_address

LITTLE_SPACE = 500 * 10**6


class Finding(NamedTuple):
    part: str
    verdict: Literal["ok", "warning", "FAILED"]
    detail: str


def live_workers() -> int:
    return Worker.objects.filter(seen_at__gte=timezone.now() - SILENCE).count()


def diagnose() -> Iterator[Finding]:
    database = _database()
    yield from (database, _folder(), _broker())
    if database.verdict == "ok":
        yield _worker()
        yield from _keys()
    if links_are_local():
        yield Finding("address", "warning", LOOPBACK_WARNING)
    elif site_address().startswith("http://"):
        yield Finding("address", "warning", "Passwords and links travel without HTTPS.")
    else:
        yield Finding("address", "ok", site_address())


def _database() -> Finding:
    try:
        executor = MigrationExecutor(connection)
    except Error as error:
        return Finding("database", "FAILED", f"Cannot open it: {str(error).splitlines()[0]}")
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return Finding("database", "FAILED", "It needs setting up or upgrading: cnstudy migrate")
    return Finding("database", "ok", connection.display_name)


def _folder() -> Finding:
    free = shutil.disk_usage(settings.DATA_DIR).free
    detail = f"{settings.DATA_DIR}, with {free / 10**9:.1f} GB free"
    if not os.access(settings.DATA_DIR, os.W_OK):
        return Finding("data folder", "FAILED", f"Cannot write to {settings.DATA_DIR}.")
    return Finding("data folder", "warning" if free < LITTLE_SPACE else "ok", detail)


def _broker() -> Finding:
    if not settings.REDIS_URL:
        if os.access(settings.DATA_DIR / "queue", os.W_OK):
            return Finding("broker", "ok", "The queue in the data folder")
        return Finding("broker", "FAILED", "Cannot write to the queue in the data folder.")
    import redis

    try:
        redis.from_url(settings.REDIS_URL, socket_connect_timeout=3, socket_timeout=3).ping()
    except (redis.RedisError, ValueError) as error:
        return Finding("broker", "FAILED", f"Cannot reach Redis at REDIS_URL: {error}")
    return Finding("broker", "ok", "Redis")


def _worker() -> Finding:
    if workers := live_workers():
        return Finding("worker", "ok", f"{workers} running")
    return Finding("worker", "FAILED", "None is running: cnstudy serve, or cnstudy worker")


def _keys() -> Iterator[Finding]:
    for profile in ModelProfile.objects.all():
        model = profile.settings()
        try:
            key = key_of(model)
        except ProviderError as error:
            yield Finding(f"key of {profile.name}", "FAILED", str(error))
        else:
            if key:
                source = "Pasted in the admin" if model.key else f"{model.key_env} is set here"
                yield Finding(f"key of {profile.name}", "ok", source)
