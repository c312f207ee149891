"""Finding out whether a save would fail, without saving. Each probe raises as a save would."""

import tempfile
import time
from pathlib import Path

from django.db import OperationalError, connection, transaction

from annotation.models import Task
from annotation.outages.causes import Outage, outage_of

# More than an answer or a model's reply takes.
ROOM_BYTES = 256 * 1024
# For SQLite's lock. A writer that keeps it longer is waited for by saves, but not by the probe.
LOCK_MILLISECONDS = 100
# It changes no row, but takes the right to.
_NO_WRITE = f"DELETE FROM {Task._meta.db_table} WHERE 1 = 0"


def try_folder(folder: Path | str) -> None:
    """By writing, since free space says nothing of a quota."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(ROOM_BYTES))


def try_database() -> None:
    if connection.vendor == "sqlite":
        _try_sqlite(Path(connection.settings_dict["NAME"]))
    else:
        _try_postgresql()


def _try_sqlite(file: Path) -> None:
    with connection.cursor() as cursor:
        try_folder(file.parent)
        (patience,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {LOCK_MILLISECONDS}")
        try:
            cursor.execute(_NO_WRITE)
        except OperationalError as error:
            if outage_of(error) is not Outage.BUSY:
                raise
            # Writers that take turns keep changing the log. One that is stuck does not.
            if time.time() - Path(f"{file}-wal").stat().st_mtime > patience / 1000:
                raise
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {patience}")


def _try_postgresql() -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL statement_timeout = '3s'; SET LOCAL work_mem = '64kB'")
        cursor.execute(_NO_WRITE)
        # These rows overflow to a file on its disk. A real row may fit in a page that has room.
        cursor.execute("SELECT count(*) FROM generate_series(1, %s)", [ROOM_BYTES // 14])
        transaction.set_rollback(True)
