"""Uploads that wait in the data folder. Posts hold real handles, so none stays for long."""

import os
import secrets
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from django.conf import settings

# Its row is saved just after the file is written.
UNCLAIMED_SECONDS = 600


def keep(content: bytes) -> str:
    """The name of a new file, which only its owner can read."""
    name = secrets.token_hex(16)
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with open(path_of(name), "xb", opener=lambda to, how: os.open(to, how, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except BaseException:
        delete(name)
        raise
    return name


def path_of(name: str) -> Path:
    return _folder() / name


def delete(name: str) -> None:
    path_of(name).unlink(missing_ok=True)


def delete_all_but(wanted: Container[str]) -> None:
    for file in _folder().glob("*"):
        with suppress(FileNotFoundError):
            if file.name not in wanted and file.stat().st_mtime < time.time() - UNCLAIMED_SECONDS:
                file.unlink()


def _folder() -> Path:
    return Path(settings.DATA_DIR, "uploads")
