"""Computed reports, kept as files in the data folder, and the state of the one being computed.

The files are pickles that only cnstudy writes, in the folder that holds its secret key.
"""

import fcntl
import json
import pickle
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from analysis.document import Document
from annotation.models import Participant, Study
from annotation.reports.study_report import Setting
from annotation.reports.version import code_version

if TYPE_CHECKING:
    from analysis.report import Report

# The report with default options, which the admin shows.
DEFAULT = "default"


@dataclass(frozen=True)
class Stamp:
    version: str
    # When the data were read, or last found unchanged, in seconds since 1970.
    as_of: float
    # False while slow sections are still to come.
    complete: bool
    drawn: bool


@dataclass(frozen=True, eq=False)
class Stored:
    stamp: Stamp
    setting: Setting
    report: "Report"
    document: Document | None


@dataclass(frozen=True)
class Progress:
    at: float
    done: int = 0
    total: int = 1
    step: str = ""
    # False where the web server or a command does the work.
    on_worker: bool = False
    error: str = ""


class Store:
    def __init__(self, study_id: int) -> None:
        root = Path(settings.DATA_DIR) / "reports"
        root.mkdir(exist_ok=True)
        self._folder = root / str(study_id)
        self._lock = root / f"{study_id}.lock"
        self._request = root / f"{study_id}.asked"

    def stamp(self, slot: str = DEFAULT) -> Stamp | None:
        stored = self._read(slot, stamp_only=True)
        return stored if isinstance(stored, Stamp) else None

    def load(self, slot: str = DEFAULT) -> Stored | None:
        stored = self._read(slot, stamp_only=False)
        return stored if isinstance(stored, Stored) else None

    def save(self, stored: Stored, slot: str = DEFAULT) -> None:
        """Reports of other versions go, since they may hold the work of someone who withdrew."""
        parts = code_version(), stored.stamp, stored
        self._write(f"{slot}.report", b"".join(map(pickle.dumps, parts)))
        for file in self._folder.glob("*.report"):
            if (other := self.stamp(file.stem)) is None or other.version != stored.stamp.version:
                file.unlink(missing_ok=True)

    def forget(self) -> None:
        """Delete the reports. One that is being computed then has nowhere to be saved."""
        shutil.rmtree(self._folder, ignore_errors=True)

    @contextmanager
    def building(self, wait: bool) -> Iterator[bool]:
        """Whether this caller is the one builder. The lock dies with its process."""
        with self._locked(fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB) as held:
            if held:
                self._folder.mkdir(exist_ok=True)
                self._request.unlink(missing_ok=True)
                for leftover in [*self._folder.glob("*.part"), self._folder / "progress.json"]:
                    leftover.unlink(missing_ok=True)
            yield held

    def is_building(self) -> bool:
        with self._locked(fcntl.LOCK_SH | fcntl.LOCK_NB) as free:
            return not free

    def ask(self) -> None:
        self._request.touch()

    def asked_at(self) -> float | None:
        """When a worker was asked, if no builder has started since."""
        try:
            return self._request.stat().st_mtime
        except FileNotFoundError:
            return None

    def progress(self) -> Progress | None:
        try:
            return Progress(**json.loads((self._folder / "progress.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def note(self, progress: Progress) -> None:
        self._write("progress.json", json.dumps(asdict(progress)).encode())

    def _read(self, slot: str, stamp_only: bool) -> object:
        try:
            with (self._folder / f"{slot}.report").open("rb") as file:
                if pickle.load(file) != code_version():
                    return None
                stamp = pickle.load(file)
                return stamp if stamp_only else pickle.load(file)
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            return None

    def _write(self, name: str, content: bytes) -> None:
        draft = self._folder / f"{secrets.token_hex(8)}.part"
        try:
            draft.write_bytes(content)
            draft.replace(self._folder / name)
        except FileNotFoundError:
            # The folder was forgotten meanwhile.
            return

    @contextmanager
    def _locked(self, how: int) -> Iterator[bool]:
        with self._lock.open("a") as file:
            try:
                fcntl.flock(file, how)
            except BlockingIOError:
                yield False
            else:
                yield True


@receiver(post_save, sender=Participant)
def _forget_on_withdrawal(instance: Participant, **_: object) -> None:
    """A stored report has rows about each annotator, and withdrawal deletes all that they gave."""
    if instance.withdrawn_at:
        transaction.on_commit(Store(instance.study_id).forget)


@receiver(post_delete, sender=Study)
def _forget_on_deletion(instance: Study, **_: object) -> None:
    transaction.on_commit(Store(instance.pk).forget)
