"""Turn environment variables into settings."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured


def assets_dir() -> Path:
    """Where templates, static and fixtures live: inside a wheel, or beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "_assets" if (package / "_assets").is_dir() else package.parent


def data_dir() -> Path:
    folder = Path(os.environ.get("CNSTUDY_DATA_DIR") or "~/.cnstudy").expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {folder} as the data folder: {error.strerror}. Set CNSTUDY_DATA_DIR."
        ) from error
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file means two processes that start together read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def base_url() -> str:
    """The public address without a final slash, or "" where none is set."""
    url = os.environ.get("CNSTUDY_BASE_URL", "").rstrip("/")
    parts = urlsplit(url)
    if url and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(
            f"CNSTUDY_BASE_URL is {url!r}; it should look like https://study.example.org"
        )
    return url


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(folder / "cnstudy.sqlite3"),
    }
    if url := os.environ.get("DATABASE_URL"):
        try:
            config = dict(dj_database_url.parse(url))
        except ValueError as error:
            raise ImproperlyConfigured(
                "DATABASE_URL should look like postgres://user:password@host/name"
            ) from error
    if config["ENGINE"].endswith("sqlite3"):
        config["OPTIONS"] = {
            # A deferred transaction that reads and then writes fails at once under contention.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL, so that an acknowledged judgment survives a power cut. Secure deletion, so
            # that a withdrawn annotator's words do not linger in the file's free pages.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
