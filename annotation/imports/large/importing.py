"""A worker's part in a large import. After a crash it starts again from the file."""

from typing import Any

from django.utils.module_loading import import_string

from annotation.errors import InputError
from annotation.imports.importer import Importer, UpdateChoice, UpdatesUnchosenError, Upload
from annotation.imports.large import files
from annotation.imports.large.life_cycle import State, ask, end
from annotation.imports.plans import Plan, store
from annotation.models import LargeImport
from annotation.studies.version import digest
from annotation.tables.columns.layout import ReadOptions
from annotation.worker.tasks import TaskLease


def import_upload(lease: TaskLease) -> None:
    row = LargeImport.objects.filter(pk=lease.task.subject, state=State.WAITING).first()
    if row is None:
        return
    importer: Importer = import_string(row.asked["importer"])(row.user, row.asked["given"])

    def make_plan() -> Plan[Any]:
        plan = importer.chosen_plan(_upload(row), UpdateChoice(*row.asked.get("choice", ())))
        result = plan.result
        told = {"summary": result.summary(), "warnings": result.warnings}
        # With the rows themselves, so that no crash can part them from the word that they came.
        plan.last_steps.append(lambda: end(row, State.DONE, url=importer.next_url(result), **told))
        return plan

    try:
        store(make_plan, lease)
    except UpdatesUnchosenError as error:
        with lease.fenced():
            ask(row, updates=error.updates, digest=digest(error.updates))
    except InputError as error:
        with lease.fenced():
            end(row, State.FAILED, errors=str(error).splitlines())


def _upload(row: LargeImport) -> Upload:
    try:
        content = files.path_of(row.file).read_bytes()
    except FileNotFoundError:
        raise InputError(
            "The worker cannot find the file. It must have the same data folder as the web "
            "server. Check that, and import the file again."
        ) from None
    return Upload(content, f"upload{row.asked['ending']}", ReadOptions(**row.asked["options"]))
