"""A run's report in words, tables and figures, made from its JSON so that the two agree."""

from typing import Any

from agents.models import Run
from agents.runs.jobs import JOBS
from analysis.document import Column, Document, Section, Table
from analysis.phrases import MISSING

Row = dict[str, Any]


def run_document(run: Run, report: Row) -> Document:
    own = JOBS[run.kind].document(run, report)
    return Document(
        (f"The run is {report['status']}. {report['message']}".strip(), *own.summary),
        tuple(dict.fromkeys([*report["warnings"], *own.warnings])),
        (*own.sections, *([_usage(report)] if report["provider"] else [])),
    )


def _usage(report: Row) -> Section:
    usage = report["usage"]
    figures = {
        "Calls": usage["calls"],
        "Invalid replies": usage["invalid"],
        "Input tokens": usage["input_tokens"] + usage["cache_write_tokens"],
        "Cached input tokens": usage["cache_read_tokens"],
        "Output tokens": usage["output_tokens"],
    }
    table = Table(
        "Usage",
        tuple(Column(title, numeric=True) for title in figures),
        (tuple(f"{figure:,}" for figure in figures.values()),),
    )
    about = (
        f"Asked for: {report['model']} ({report['provider']}). "
        f"Answered by: {', '.join(report['reported_models']) or MISSING}. "
        f"Seed {report['seed']}, cnstudy {report['version']}."
    )
    return Section("usage", "Model", (about,), tables=(table,))
