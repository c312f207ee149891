"""Asking for a large import, and each way in which it ends."""

import hashlib
import json
from dataclasses import asdict
from datetime import timedelta
from functools import partial
from pathlib import PurePath
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation.imports.importer import Importer, UpdateChoice, Upload
from annotation.imports.large import files
from annotation.models import LargeImport, Task
from annotation.worker import tasks
from annotation.worker.lease import is_held

State = LargeImport.State
ABANDONED = timedelta(hours=24)
# How it ended can be read for this long.
REMEMBERED = timedelta(days=7)


def request_import(importer: Importer, upload: Upload, page: str, title: str) -> LargeImport:
    """Asking again for one that has not ended, as by a double click, gives that one."""
    tidy()
    kind = type(importer)
    asked = {
        "importer": f"{kind.__module__}.{kind.__qualname__}",
        "given": importer.given,
        "options": asdict(upload.options),
        # The rest of a file's name may hold a handle.
        "ending": PurePath(upload.filename).suffix[:10],
    }
    digest = hashlib.sha256(upload.content)
    digest.update(json.dumps(asked, sort_keys=True).encode())
    fields = {"asked": asked, "page": page, "title": title, "file": files.keep(upload.content)}
    row = None
    try:
        with transaction.atomic():
            found, is_new = LargeImport.objects.exclude(file="").get_or_create(
                user=importer.user, digest=digest.hexdigest(), defaults=fields
            )
            if is_new:
                tasks.request(Task.IMPORT, found.pk)
        row = found
    finally:
        if row is None or row.file != fields["file"]:
            files.delete(str(fields["file"]))
    return row


@transaction.atomic
def answer(row: LargeImport, choice: UpdateChoice) -> None:
    """Go on with one that stopped to ask about its updates."""
    asking = LargeImport.objects.filter(pk=row.pk, state=State.ASKING)
    asked = row.asked | {"choice": choice}
    if asking.update(state=State.WAITING, asked=asked, outcome={}, changed_at=timezone.now()):
        tasks.request(Task.IMPORT, row.pk)


@transaction.atomic
def end(row: LargeImport, state: str, **outcome: Any) -> None:
    """Nothing changes if it has ended already. Whoever works on it can store no more."""
    # A worker that has stored it still clears up. Cancelling waits for its last step, and no more.
    if state != State.DONE:
        tasks.cancel(Task.IMPORT, row.pk)
    unended = LargeImport.objects.filter(pk=row.pk).exclude(file="")
    if unended.update(state=state, outcome=outcome, file="", changed_at=timezone.now()):
        transaction.on_commit(partial(files.delete, row.file))


@transaction.atomic
def ask(row: LargeImport, **outcome: Any) -> None:
    tasks.cancel(Task.IMPORT, row.pk)
    waiting = LargeImport.objects.filter(pk=row.pk, state=State.WAITING)
    waiting.update(state=State.ASKING, outcome=outcome, changed_at=timezone.now())


def tidy() -> None:
    """End those that failed or were abandoned, and delete the files that none of the rest needs."""
    now = timezone.now()
    unended = list(LargeImport.objects.exclude(file=""))
    for row in unended:
        task = tasks.find(Task.IMPORT, row.pk)
        if task and task.error:
            end(row, State.FAILED, errors=[f"The import failed: {task.error}"])
        elif row.changed_at < now - ABANDONED and not (task and is_held(task)):
            awaited = "your choice" if row.state == State.ASKING else "a worker"
            error = f"The file waited a day for {awaited}, and was deleted. Import it again."
            end(row, State.FAILED, errors=[error])
    files.delete_all_but({row.file for row in unended})
    if (old := LargeImport.objects.filter(file="", changed_at__lt=now - REMEMBERED)).exists():
        old.delete()
