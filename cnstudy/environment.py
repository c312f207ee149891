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

# Left to the system, a request would wait for minutes on a machine that has gone.
POSTGRESQL_PATIENCE = {
    "connect_timeout": 4,
    "keepalives_idle": 5,
    "keepalives_interval": 2,
    "keepalives_count": 3,
    "tcp_user_timeout": 10_000,
}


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
    try:
        if not path.exists():
            _write_new_key(path)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot keep the secret key in {folder}: {error.strerror}. "
            "Mend that, or set CNSTUDY_DATA_DIR."
        ) from error


def _write_new_key(path: Path) -> None:
    """Linking a finished file means two processes that start together read the same key."""
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(0o600)
        draft.write_text(secrets.token_urlsafe(50))
        with contextlib.suppress(FileExistsError):
            os.link(draft, path)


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
    elif config["ENGINE"].endswith("postgresql"):
        # Of all queries, only those of `annotation.plain_sql` can be prepared.
        config["OPTIONS"] = (
            POSTGRESQL_PATIENCE | {"prepare_threshold": 0} | config.get("OPTIONS", {})
        )
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
