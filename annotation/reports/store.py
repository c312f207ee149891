"""Computed reports, kept as files in the data folder.

The files are pickles that only cnstudy writes, in the folder that holds its secret key.
"""

import pickle
import secrets
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from analysis.document import Document, Tab
from annotation.models import Participant, Study, Task, Topic
from annotation.reports.kept_files.orders import forget_files
from annotation.reports.study_report import ReportContext
from annotation.reports.version import code_version
from annotation.worker import tasks

if TYPE_CHECKING:
    from analysis.report import Report

# The report with default options, which the admin shows.
DEFAULT = "default"
# Those that it has replaced, for the downloads of pages that are still open. They lie among the
# kept files, which go after a day.
EARLIER, EARLIER_KEPT = "files", 10


@dataclass(frozen=True)
class Stamp:
    version: str
    # When the data were read, or last found unchanged, in seconds since 1970.
    as_of: float
    # False while sections are still to come.
    complete: bool
    drawn: bool
    # Of an incomplete one: the last `SectionSpec.stage` that it has.
    stage: int = 0


@dataclass(frozen=True, eq=False)
class Stored:
    stamp: Stamp
    context: ReportContext
    report: "Report"
    document: Document | None
    # By tab, the names of what an incomplete one lacks.
    to_come: Mapping[Tab, Sequence[str]] = field(default_factory=dict)


class Store:
    def __init__(self, study_id: int) -> None:
        self._study_id = study_id
        self._folder = Path(settings.DATA_DIR) / "reports" / str(study_id)

    def stamp(self, slot: str = DEFAULT) -> Stamp | None:
        stored = self._read(slot, stamp_only=True)
        return stored if isinstance(stored, Stamp) else None

    def load(self, slot: str = DEFAULT) -> Stored | None:
        stored = self._read(slot, stamp_only=False)
        return stored if isinstance(stored, Stored) else None

    def stamp_of(self, version: str) -> Stamp | None:
        """Of the report that a page showed, which a newer one may have replaced since."""
        stamps = (self.stamp(slot) for slot in (DEFAULT, f"{EARLIER}/{version}"))
        return next((stamp for stamp in stamps if stamp and stamp.version == version), None)

    def load_version(self, version: str) -> Stored | None:
        reports = (self.load(slot) for slot in (DEFAULT, f"{EARLIER}/{version}"))
        return next((each for each in reports if each and each.stamp.version == version), None)

    def save(self, stored: Stored, lease: tasks.TaskLease, slot: str = DEFAULT) -> None:
        """Reports of other versions go, but for the last few that pages have shown."""
        lease.check()
        self._folder.mkdir(parents=True, exist_ok=True)
        draft = self._folder / f"{secrets.token_hex(8)}.part"
        version = stored.stamp.version
        try:
            # Before the fence, which holds up annotators on SQLite.
            draft.write_bytes(b"".join(map(pickle.dumps, (code_version(), stored.stamp, stored))))
            shown = self.stamp()
            if shown and shown.drawn and shown.version != version:
                self._path(f"{EARLIER}/{shown.version}").parent.mkdir(exist_ok=True)
            else:
                shown = None
            with lease.fenced():
                if shown:
                    self._path(DEFAULT).replace(self._path(f"{EARLIER}/{shown.version}"))
                draft.replace(self._path(slot))
            self._delete_all_but(version)
        except FileNotFoundError:
            # The folder was forgotten meanwhile.
            return
        finally:
            draft.unlink(missing_ok=True)

    def forget(self) -> None:
        """Delete the reports. First its builder is shut out, so that none is saved afterwards."""
        tasks.cancel(Task.REPORT, self._study_id)
        forget_files(self._study_id)
        shutil.rmtree(self._folder, ignore_errors=True)

    def _delete_all_but(self, version: str) -> None:
        for file in filter(Path.is_file, self._folder.iterdir()):
            other = self.stamp(file.stem)
            if other is None or other.version != version:
                file.unlink(missing_ok=True)
        earlier = sorted(
            self._folder.glob(f"{EARLIER}/*.report"), key=lambda file: file.stat().st_mtime
        )
        for file in earlier[:-EARLIER_KEPT]:
            file.unlink(missing_ok=True)

    def _path(self, slot: str) -> Path:
        return self._folder / f"{slot}.report"

    def _read(self, slot: str, stamp_only: bool) -> object:
        try:
            with self._path(slot).open("rb") as file:
                if pickle.load(file) != code_version():
                    return None
                stamp = pickle.load(file)
                return stamp if stamp_only else pickle.load(file)
        except (FileNotFoundError, EOFError, pickle.UnpicklingError):
            return None


@receiver(post_save, sender=Participant)
def _forget_on_withdrawal(instance: Participant, **_: object) -> None:
    """A stored report has rows about each annotator, and withdrawal deletes all that they gave."""
    if instance.withdrawn_at:
        transaction.on_commit(Store(instance.study_id).forget)


@receiver(post_delete, sender=Study)
def _forget_on_deletion(instance: Study, **_: object) -> None:
    transaction.on_commit(Store(instance.pk).forget)


@receiver(post_delete, sender=Topic)
def _forget_runs_files(**_: object) -> None:
    transaction.on_commit(lambda: forget_files(None))
