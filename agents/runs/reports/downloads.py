"""The files of a run's report, by name. Like its JSON, they hold nothing sensitive."""

import json

from agents.models import Run
from agents.runs.reports.document import run_document
from agents.runs.reports.report import run_report
from annotation.reports.drawing import figures_put_off
from annotation.reports.files import document_file
from annotation.reports.kept_files.orders import Note, unnoted


def run_download(run: Run, name: str, note: Note = unnoted) -> bytes | None:
    """None if the report has no such file."""
    report = run_report(run)
    as_json = json.dumps(report, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
    if name == "report.json":
        return as_json.encode()
    with figures_put_off():
        document = run_document(run, report)
    return document_file(
        name,
        run.heading,
        document,
        rehearsal=report["rehearsal"],
        simulated=report.get("simulated", False),
        extras={"report.json": as_json},
        note=note,
    )
