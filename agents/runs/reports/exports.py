"""A run's tables, each marked where it comes from a rehearsal."""

from agents.models import Run
from agents.runs.jobs import JOBS
from annotation.errors import InputError
from annotation.tables.writing import Rows


def export_table(run: Run, name: str) -> tuple[list[str], Rows]:
    exports = JOBS[run.kind].exports
    if name not in exports:
        known = f"Choose from: {', '.join(exports)}." if exports else "It has none."
        raise InputError(f"Run {run.pk} has no table {name!r}. {known}")
    export, label = exports[name], {"rehearsal": int(run.is_rehearsal)}
    own = export.columns(run) if callable(export.columns) else export.columns
    columns = list(dict.fromkeys([*own, *label]))
    return columns, ({**label, **row} for row in export.rows(run))
