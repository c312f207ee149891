"""Backing up, while annotators and workers go on."""

import json
import zipfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model, Value
from django.utils import timezone

from annotation.batches.reading import one_moment
from annotation.errors import InputError
from annotation.tables.writing import replacing
from cnstudy.backups.contents import FORMAT, MANIFEST, WITHHELD, as_text, kept_tables, member_name


def write_backup(path: Path) -> int:
    """Returns the number of rows. A failure leaves `path` as it was."""
    with (
        replacing(path, mode=0o600) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
    ):
        return _fill(archive)


def _fill(archive: zipfile.ZipFile) -> int:
    with one_moment():
        # The database as it is, so that a backup can be taken before an upgrade.
        loader = MigrationLoader(connection)
        applied = sorted(loader.applied_migrations)
        if unknown := [".".join(key) for key in applied if key not in loader.graph.nodes]:
            raise InputError(f"The database is from a newer cnstudy: it has {unknown[0]}.")
        if not applied:
            raise InputError("The database is empty. Check CNSTUDY_DATA_DIR and DATABASE_URL.")
        models = kept_tables(loader.project_state(applied).apps)
        tables = {model._meta.db_table: _write_table(archive, model) for model in models}
    translations = (settings.DATA_DIR / "locale").rglob("*.[pm]o")
    for file in [settings.DATA_DIR / "secret_key", *translations]:
        archive.write(file, f"files/{file.relative_to(settings.DATA_DIR)}")
    about = {"format": FORMAT, "version": settings.CNSTUDY_VERSION, "made_at": timezone.now()}
    manifest = about | {"migrations": applied, "tables": tables}
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=as_text))
    return sum(table["rows"] for table in tables.values())


def _write_table(archive: zipfile.ZipFile, model: type[Model]) -> dict[str, Any]:
    fields = model._meta.concrete_fields
    columns = (Value("") if str(field) in WITHHELD else field.attname for field in fields)
    rows = model._base_manager.order_by("pk").values_list(*columns)
    encode, count = json.JSONEncoder(default=as_text).encode, 0
    with archive.open(member_name(model._meta.db_table), "w", force_zip64=True) as member:
        for row in rows.iterator(2000):
            member.write(encode(row).encode() + b"\n")
            count += 1
    return {"columns": [field.column for field in fields], "rows": count}
