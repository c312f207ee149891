"""Restoring a backup, into SQLite or PostgreSQL. The rows go in whole or not at all."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from agents.models import Run
from annotation.batches.staging import discard_leftovers
from annotation.errors import InputError
from annotation.outages.causes import outage_of
from annotation.query_plans import refresh_statistics
from annotation.studies.changes import finish_withdrawals
from cnstudy.backups.contents import FORMAT, MANIFEST, all_tables, kept_tables, member_name

BATCH_SIZE = 2000
# A database with no row in these has only what `migrate` put there.
_SIGNS_OF_USE = ("cnstudy_user", "annotation_topic", "agents_modelprofile")


def restore_backup(path: Path, replace: bool = False) -> int:
    """Returns the number of rows. A backup from an earlier release is upgraded."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"The backup is from cnstudy {manifest['version']}. Upgrade first."
                )
            files = dict(_files(archive))
            apps = _prepare_tables([tuple(key) for key in manifest["migrations"]], replace)
            with transaction.atomic():
                rows = _load(archive, manifest["tables"], apps)
    except OSError as error:
        if outage_of(error):
            raise
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        TypeError,
        ValueError,
        ValidationError,
    ) as error:
        raise InputError(f"{path} is not a cnstudy backup, or is damaged: {error}") from error
    except DatabaseError as error:
        if outage_of(error):
            raise
        raise InputError(
            f"The database refused the backup, so none of it went in: {error}"
        ) from error
    for file, content in files.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(0o600)
        file.write_bytes(content)
    for folder in ("reports", "uploads"):
        shutil.rmtree(settings.DATA_DIR / folder, ignore_errors=True)
    ContentType.objects.clear_cache()
    call_command("migrate", verbosity=0, interactive=False)
    # The backup may be from the middle of a large write.
    discard_leftovers()
    finish_withdrawals()
    return rows


def _files(archive: zipfile.ZipFile) -> Iterator[tuple[Path, bytes]]:
    for name in archive.namelist():
        parts = PurePosixPath(name).parts
        if name == "files/secret_key" or (parts[:2] == ("files", "locale") and ".." not in parts):
            yield settings.DATA_DIR.joinpath(*parts[1:]), archive.read(name)


def _prepare_tables(wanted: list[Any], replace: bool) -> Apps:
    """Bring the database to the migrations that the backup was made at."""
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, set(executor.loader.applied_migrations)
    if unknown := [".".join(key) for key in wanted if key not in graph.nodes]:
        raise InputError(f"The backup is from a newer cnstudy: it has {unknown[0]}. Upgrade first.")
    if _in_use():
        if not replace:
            raise InputError("This database holds data. Back it up, then restore with --replace.")
        if applied != set(wanted) or executor.migration_plan(graph.leaf_nodes()):
            raise InputError(
                "The backup or the database is from an earlier release. Restore into an empty "
                "database instead, which also upgrades the data."
            )
        if Run.objects.filter(status__in=Run.ACTIVE).exists():
            raise InputError("Runs are under way here. Pause them first.")
    else:
        for app in sorted({app for app, _ in applied - set(wanted)}):
            kept = [name for owner, name in wanted if owner == app]
            MigrationExecutor(connection).migrate([(app, max(kept, default=None))])
        latest = dict(sorted(wanted))
        MigrationExecutor(connection).migrate(list(latest.items()))
    return executor.loader.project_state(wanted).apps


def _in_use() -> bool:
    with connection.cursor() as cursor:
        for table in set(_SIGNS_OF_USE) & set(connection.introspection.table_names()):
            cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
            if cursor.fetchone():
                return True
    return False


def _load(archive: zipfile.ZipFile, listed: dict[str, Any], apps: Apps) -> int:
    tables = [model._meta.db_table for model in all_tables(apps)]
    with connection.cursor() as cursor:
        for statement in connection.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in kept_tables(apps):
            try:
                _load_table(archive, model, listed[model._meta.db_table])
            except DatabaseError as error:
                raise DatabaseError(f"{model._meta.db_table}: {error}") from error
        refresh_statistics(kept_tables(apps))
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), kept_tables(apps)):
            cursor.execute(statement)
    return sum(table["rows"] for table in listed.values())


def _load_table(archive: zipfile.ZipFile, model: type[models.Model], about: dict[str, Any]) -> None:
    table = model._meta.db_table
    by_column = {field.column: field for field in model._meta.concrete_fields}
    fields = [by_column[column] for column in about["columns"]]
    columns = ", ".join(map(connection.ops.quote_name, about["columns"]))
    # Not `bulk_create`, which would stamp every `auto_now_add` field afresh.
    sql = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    with archive.open(member_name(table)) as lines, connection.cursor() as cursor:
        while batch := list(islice(lines, BATCH_SIZE)):
            rows = (zip(fields, json.loads(line), strict=True) for line in batch)
            cursor.executemany(sql, [[_stored(*cell) for cell in row] for row in rows])
    if (found := model._base_manager.count()) != about["rows"]:
        raise ValueError(f"{table} has {found} of its {about['rows']} rows")


def _stored(field: Any, value: Any) -> Any:
    if isinstance(field, models.JSONField):
        is_null = value is None and field.null
        return None if is_null else field.get_db_prep_value(value, connection)
    if isinstance(value, str):
        return field.get_db_prep_save(field.to_python(value), connection)
    return value
