"""Asking for a file, making it, and finding it in the data folder."""

import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cache, partial
from pathlib import Path
from typing import Any, BinaryIO

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.errors import Crowded
from annotation.models import Task
from annotation.reports.version import code_version
from annotation.studies.version import digest
from annotation.tables.writing import Rows
from annotation.worker import tasks
from annotation.worker.lease import on_own_connection
from annotation.worker.tasks import TaskLease

KEPT = timedelta(days=1)
# A file with no version serves only those who were waiting for it.
KEPT_WITHOUT_VERSION = timedelta(minutes=15)
# Each note is a write, for which annotators wait.
NOTE_SECONDS = 1
# What takes no longer comes with no sign of progress between.
PATIENCE_SECONDS = 1.5

# Told the steps done, their total and the step now starting.
Note = Callable[[int, int, str], None]


def unnoted(done: int, total: int, step: str) -> None:
    """For work whose progress nobody sees."""


def noting_rows(rows: Rows, note: Note) -> Rows:
    for done, row in enumerate(rows):
        if done % 1000 == 0:
            note(0, 1, f"Writing row {done + 1:,}")
        yield row


@dataclass(frozen=True)
class Order:
    # `write(file, note, *arguments)`, at a module's top. It returns the version that it wrote.
    write: Callable[..., str | None]
    # As JSON holds them. With `write`, they tell this file from every other.
    arguments: tuple[Any, ...]
    # The id of the one study whose data it holds, if there is just one.
    study: int | None = None
    # The version that is wanted. With none, only a file that was begun after the request will do.
    version: Callable[[], str] | None = None

    @property
    def details(self) -> dict[str, Any]:
        arguments = list(self.arguments)
        return {"write": name_of(self.write), "arguments": arguments, "study": self.study or 0}

    @property
    def subject(self) -> int:
        return int(digest(code_version(), self.details)[:15], 16)

    def kept(self, since: float) -> BinaryIO | None:
        """Data that change every second never have the wanted version, so a later one serves."""
        for path in _folder(self.study).glob(f"{self.subject}.*"):
            version = path.suffix[1:]
            with suppress(FileNotFoundError):
                if path.stat().st_mtime >= since or (self.version and self.version() == version):
                    return path.open("rb")
        return None

    def request(self) -> None:
        tasks.request(Task.FILE, self.subject, **self.details)

    def ask(self, since: float) -> BinaryIO | Task:
        """The file, or the task that makes it. One that failed after `since` is not tried again."""
        # First, or it could end unseen between the two readings, and be asked for again.
        task = tasks.find(Task.FILE, self.subject)
        if file := self.kept(since):
            return file
        if task and not (task.error and task.waiting_since.timestamp() < since):
            return task
        self.request()
        return Task(kind=Task.FILE, subject=self.subject)

    def ask_briefly(self, since: float) -> BinaryIO | Task:
        """Waits until a moment after `since`, unless too many requests are waiting already."""
        order = replace(self, version=self.version and cache(self.version))
        found = order.ask(since)
        with suppress(Crowded), tasks.waiting():
            while isinstance(found, Task) and not found.error:
                time.sleep(tasks.RETRY_SECONDS)
                found = order.ask(since)
                # Last, so that a file which came while the asking took its time is not missed.
                if time.time() >= since + PATIENCE_SECONDS:
                    break
        return found

    def wait(self) -> BinaryIO:
        since = time.time()
        while not (file := self.kept(since)):
            with tasks.waiting():
                tasks.see_done(Task.FILE, self.subject, make_file, **self.details)
        return file


def name_of(function: Callable[..., object]) -> str:
    return f"{function.__module__}.{function.__name__}"


def make_file(lease: TaskLease) -> None:
    details, subject, began = lease.task.details, lease.task.subject, time.time()
    folder, noted = _folder(details["study"]), began

    def note(done: int, total: int, step: str) -> None:
        nonlocal noted
        if time.time() - noted >= NOTE_SECONDS:
            on_own_connection(partial(lease.note, done, total, step))
            noted = time.time()

    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f"{secrets.token_hex(8)}.part"
    try:
        with draft.open("wb") as file:
            version = import_string(details["write"])(file, note, *details["arguments"])
            file.flush()
            os.fsync(file.fileno())
        made = folder / f"{subject}.{version or 'once'}"
        # Where its folder has been forgotten, whoever still waits asks again.
        with suppress(FileNotFoundError):
            os.utime(draft, (began, began))
            with lease.fenced():
                draft.replace(made)
        for older in set(folder.glob(f"{subject}.*")) - {made}:
            older.unlink(missing_ok=True)
    finally:
        draft.unlink(missing_ok=True)


def forget_files(study: int | None) -> None:
    """That study's, and those of no one study, which may hold its data too."""
    for owner in {study or 0, 0}:
        # First their makers are shut out, so that none is saved afterwards.
        Task.objects.filter(kind=Task.FILE, details__study=owner).delete()
        shutil.rmtree(_folder(owner), ignore_errors=True)


def delete_old_files() -> None:
    now = timezone.now()
    for path in _folder(None).parent.parent.glob("*/files/*"):
        kept = KEPT_WITHOUT_VERSION if path.suffix == ".once" else KEPT
        # A file's ctime is when it was finished.
        with suppress(FileNotFoundError):
            if path.stat().st_ctime < (now - kept).timestamp():
                path.unlink()
    failed = ~Q(error="") & Q(waiting_since__lt=now - KEPT)
    # Each attempt at a file with no room fills the disk. A page that still waits asks again.
    put_off = ~Q(delay="") & Q(waiting_since__lt=now - tasks.AFTER_OUTAGE / 2)
    if (ended := Task.objects.filter(failed | put_off, kind=Task.FILE)).exists():
        ended.delete()


def _folder(study: int | None) -> Path:
    return Path(settings.DATA_DIR) / "reports" / str(study or "shared") / "files"
