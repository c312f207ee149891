"""A run's report as a reader meets it."""

from agents.runs.reports.document import run_document
from agents.runs.reports.report import run_report
from analysis.document import Caution
from analysis.rendering.figure_sources import figures_from, no_figure


def read(run):
    with figures_from(no_figure):
        return run_document(run, run_report(run))


def summary(run):
    return " ".join(read(run).summary)


def cautions(run):
    return " ".join(line for line in read(run).warnings if isinstance(line, Caution))


def rows(run, title):
    [table] = (t for section in read(run).sections for t in section.tables if t.title == title)
    return [dict(zip((c.title for c in table.columns), row, strict=True)) for row in table.rows]
