"""Telling an outage from a fault in the code, and naming it."""

import errno
import sqlite3
from collections.abc import Iterator
from enum import Enum

from django.db import Error, InterfaceError, OperationalError


class Outage(Enum):
    """With what a researcher is told. The words give nothing of the lab away."""

    FULL_DISK = (
        "The disk is full",
        "Free some space on the disks of cnstudy's data folder, temporary folder and database.",
    )
    READ_ONLY = (
        "The database or its disk is read-only",
        "Give cnstudy the right to write to it again, and restart cnstudy.",
    )
    BUSY = (
        "The database is busy",
        "Try again in a moment. If this lasts, close any other program that has it open.",
    )
    NO_CONNECTIONS = (
        "The database has no connection to spare",
        "Close other programs that use PostgreSQL, or raise its max_connections.",
    )
    AWAY = (
        "The database does not answer",
        "It may be restarting. If this lasts, start it, and check DATABASE_URL.",
    )
    UNREADABLE = (
        "The database cannot be read",
        "Check its disk and its file's permissions. If it is damaged, restore a backup.",
    )

    def __init__(self, title: str, way_out: str) -> None:
        self.title, self.way_out = title, way_out

    def __str__(self) -> str:
        return f"{self.title}. {self.way_out}"

    @property
    def allows_reading(self) -> bool:
        return self in (Outage.FULL_DISK, Outage.READ_ONLY, Outage.BUSY)


class ReportedOutage(Exception):
    """One that a worker has met. It is given `str(outage)`, as a task's row keeps it."""


_BY_ERRNO: dict[int | None, Outage] = {
    errno.ENOSPC: Outage.FULL_DISK,
    errno.EDQUOT: Outage.FULL_DISK,
    errno.EFBIG: Outage.FULL_DISK,
    errno.EROFS: Outage.READ_ONLY,
}
_BY_SQLITE_CODE = {
    sqlite3.SQLITE_FULL: Outage.FULL_DISK,
    # What a quota gives, and what opening gives on a full disk.
    sqlite3.SQLITE_IOERR_WRITE: Outage.FULL_DISK,
    sqlite3.SQLITE_IOERR_SHMSIZE: Outage.FULL_DISK,
    sqlite3.SQLITE_READONLY: Outage.READ_ONLY,
    sqlite3.SQLITE_BUSY: Outage.BUSY,
    sqlite3.SQLITE_PROTOCOL: Outage.BUSY,
    sqlite3.SQLITE_IOERR: Outage.UNREADABLE,
    sqlite3.SQLITE_CANTOPEN: Outage.UNREADABLE,
    sqlite3.SQLITE_CORRUPT: Outage.UNREADABLE,
    sqlite3.SQLITE_NOTADB: Outage.UNREADABLE,
}
# PostgreSQL's codes, and the classes that their first two characters name.
_BY_SQLSTATE = {
    "53100": Outage.FULL_DISK,
    "25006": Outage.READ_ONLY,
    "53300": Outage.NO_CONNECTIONS,
    # A deadlock, a lock's time-out, a statement's time-out, and no memory.
    **dict.fromkeys(["40", "55P03", "57014", "53"], Outage.BUSY),
    **dict.fromkeys(["08", "57"], Outage.AWAY),
    **dict.fromkeys(["58", "XX001", "XX002"], Outage.UNREADABLE),
}
# These come with no code, as when a connection is refused.
_BY_WORDS = {
    "is locked": Outage.BUSY,
    "too many clients": Outage.NO_CONNECTIONS,
    "too many connections": Outage.NO_CONNECTIONS,
    "connection slots": Outage.NO_CONNECTIONS,
    "No space left": Outage.FULL_DISK,
}


def outage_of(error: BaseException | None) -> Outage | None:
    """Also where the error only follows from one, as a failed rollback does."""
    return next(filter(None, map(_shown_by, _chain(error))), None)


def in_one_line(error: BaseException) -> str:
    """An outage with the system's own words, for a terminal or a log. They may name a host."""
    source = next(filter(_shown_by, _chain(error)))
    words = str(source).partition("\n")[0]
    return f"{_shown_by(source)} ({words})"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _shown_by(error: BaseException) -> Outage | None:
    if isinstance(error, ReportedOutage):
        return next((outage for outage in Outage if str(outage) == str(error)), None)
    if isinstance(error, OSError):
        # What `tempfile` says when it could write to none of its folders.
        if "No usable temporary directory" in str(error):
            return Outage.FULL_DISK
        return _BY_ERRNO.get(error.errno)
    driver = error.__cause__ if isinstance(error, Error) else error
    if code := getattr(driver, "sqlite_errorcode", None):
        return _BY_SQLITE_CODE.get(code) or _BY_SQLITE_CODE.get(code & 0xFF)
    # SQLite has no connection to lose. With no code, the fault is in a value or in our code.
    if isinstance(driver, sqlite3.Error):
        return None
    if state := getattr(driver, "sqlstate", None):
        return _BY_SQLSTATE.get(state) or _BY_SQLSTATE.get(state[:2])
    if isinstance(error, OperationalError | InterfaceError):
        return next((_BY_WORDS[words] for words in _BY_WORDS if words in str(error)), Outage.AWAY)
    return None
