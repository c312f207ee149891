"""A run's results and files, which the worker makes once for each version."""

import logging
from typing import BinaryIO, NamedTuple

import agents
from agents.models import Run
from agents.runs.jobs import JOBS, Report
from agents.runs.reports.document import run_document
from agents.runs.reports.downloads import run_download
from agents.runs.reports.exports import export_table
from agents.runs.reports.figures import page_document
from agents.runs.reports.report import run_report, run_state
from analysis.document import Document
from analysis.rendering.figure_sources import figures_from
from annotation.reports.files import write_content
from annotation.reports.kept_files.orders import Note, Order, noting_rows
from annotation.reports.kept_files.values import Computed
from annotation.reports.version import source_version
from annotation.studies.version import digest
from annotation.tables.writing import WRITERS
from annotation.worker import tasks

logger = logging.getLogger(__name__)


class Shown(NamedTuple):
    report: Report
    document: Document


def run_version(run_id: int) -> str:
    """Of all that its report shows. A report that is quick to make is its own version."""
    run = Run.objects.get(pk=run_id)
    if rests_on := JOBS[run.kind].rests_on:
        return digest(source_version(agents), run.heading, run_state(run), rests_on(run))
    report = run_report(run)
    with figures_from(lambda key, draw: key):
        return digest(run.heading, report, run_document(run, report))


def shown(run: Run) -> Computed[Shown]:
    """For its page."""
    return Computed(_shown, run_version, (run.pk,))


def current_json(run: Run) -> Report:
    """For a request that waits."""
    if JOBS[run.kind].rests_on and tasks.can_hand_over():
        return shown(run).wait().report
    return run_report(run)


def file_order(run: Run, name: str) -> Order:
    return Order(_write_file, (run.pk, name), version=lambda: run_version(run.pk))


def table_order(run: Run, name: str, ending: str) -> Order:
    return Order(_write_table, (run.pk, name, ending))


def draw_if_done(run_id: int) -> None:
    """So that the first visitor need not wait."""
    try:
        if run := Run.objects.filter(pk=run_id, status=Run.Status.DONE).first():
            shown(run).prepare()
    except Exception:
        logger.exception("Could not draw the figures of run %s in advance", run_id)


def _shown(run_id: int) -> Shown:
    run = Run.objects.get(pk=run_id)
    report = run_report(run)
    # The page shows the message itself, beside the buttons.
    return Shown(report, page_document(run, report | {"message": ""}))


def _write_file(file: BinaryIO, note: Note, run_id: int, name: str) -> str | None:
    version = run_version(run_id)
    write_content(file, run_download(Run.objects.get(pk=run_id), name, note))
    return version if run_version(run_id) == version else None


def _write_table(file: BinaryIO, note: Note, run_id: int, name: str, ending: str) -> None:
    columns, rows = export_table(Run.objects.get(pk=run_id), name)
    WRITERS[ending](columns, noting_rows(rows, note), file)
