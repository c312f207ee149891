"""What `cnstudy doctor` looks at. Nothing here saves, calls a model or prints a secret."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from agents.models import ModelProfile, Worker
from agents.providers.base import ProviderError
from agents.providers.http.keys import key_of
from agents.workers import SILENCE
from annotation.outages.causes import Outage, in_one_line, outage_of
from annotation.outages.probes import try_database, try_folder
from annotation.studies.invites import LOOPBACK_WARNING, links_are_local, site_address

LITTLE_SPACE = 500 * 10**6


class Finding(NamedTuple):
    part: str
    verdict: Literal["ok", "warning", "FAILED"]
    detail: str


def live_workers() -> int:
    return Worker.objects.filter(seen_at__gte=timezone.now() - SILENCE).count()


def disk_warnings() -> list[tuple[str, str]]:
    """For Home: the subject and problem of the fullest disk, if it is nearly full. No path."""
    try:
        # PostgreSQL has a disk of its own, whose free space it does not tell.
        if connection.vendor == "postgresql":
            try_database()
    except Error as error:
        if outage := outage_of(error):
            return [(outage.title, f"Annotators cannot save their answers. {outage.way_out}")]
        raise
    places, way_out = _places(), "Free some space there, or tell whoever runs cnstudy."
    for name, folder in places.items():
        try:
            try_folder(folder)
        except OSError as error:
            state = "is full" if outage_of(error) is Outage.FULL_DISK else "cannot be written to"
            return [(f"The disk {state}", f"Nothing can be saved in cnstudy's {name}. {way_out}")]
    free, name = min((shutil.disk_usage(folder).free, name) for name, folder in places.items())
    problem = f"There is room for {free // 10**6:,} MB in cnstudy's {name}. {way_out}"
    return [("The disk is nearly full", problem)] if free < LITTLE_SPACE else []


def diagnose() -> Iterator[Finding]:
    database = _database()
    yield from (database, *_folders(), _broker())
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
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            advice = "It needs setting up or upgrading: cnstudy migrate"
            return Finding("database", "FAILED", advice)
        try_database()
    except (Error, OSError) as error:
        return Finding("database", "FAILED", in_one_line(error) if outage_of(error) else str(error))
    return Finding("database", "ok", connection.display_name)


def _places() -> dict[str, Path]:
    """Where cnstudy writes files."""
    places = {"data folder": settings.DATA_DIR}
    folder = Path(connection.settings_dict["NAME"]).parent
    if connection.vendor == "sqlite" and folder != settings.DATA_DIR:
        places["database folder"] = folder
    # Asked now, `tempfile` would pass over a full one that other processes have chosen already.
    if (folder := Path(os.environ.get("TMPDIR") or "/tmp")).is_dir():
        places["temporary folder"] = folder
    return places


def _folders() -> Iterator[Finding]:
    for name, folder in _places().items():
        try:
            try_folder(folder)
        except OSError as error:
            yield Finding(name, "FAILED", f"Cannot write to {folder}: {error.strerror}.")
        else:
            free = shutil.disk_usage(folder).free
            detail = f"{folder}, with {free // 10**6:,} MB free"
            yield Finding(name, "warning" if free < LITTLE_SPACE else "ok", detail)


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
