"""A stage's results in a few sentences. They are its report's own, so the two cannot differ."""

from itertools import chain
from typing import NamedTuple

from agents.models import Run
from agents.runs.jobs import JOBS
from agents.runs.reports.report import run_report
from analysis.document import Caution
from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.models import Study
from annotation.reports.downloads import as_of
from annotation.reports.page.finding import stored_finding
from annotation.reports.store import Store
from annotation.reports.study_report import (
    MAX_QUICK_JUDGMENTS,
    has_at_most,
    report_document,
    study_report,
)


class Headline(NamedTuple):
    sentences: tuple[str, ...]
    warnings: tuple[str, ...] = ()


def run_headline(run: Run) -> Headline:
    """Of a run that is done."""
    job, report = JOBS[run.kind], run_report(run)
    warnings = tuple(report["warnings"])
    if job.findings:
        return Headline(job.findings(run, report), warnings)
    with figures_from(no_figure):
        document = job.document(run, report)
    return Headline(document.summary, (*warnings, *document.warnings))


def study_headline(study: Study) -> Headline:
    """Its stored report's answers, or else the quick sections alone."""
    if finding := stored_finding(study):
        answers = tuple(f"{a.title}: {a.finding} {a.certainty}".strip() for a in finding.answers)
        own = (Caution(f"{a.title}: {line}") for a in finding.answers for line in a.cautions)
        return Headline(answers, (*own, *finding.warnings))
    validating = study.pairs.filter(pair_type__in=("high", "low")).exists()
    sections = ["validation"] if validating else ["consistency", "concordance"]
    if has_at_most(study, MAX_QUICK_JUDGMENTS):
        with figures_from(no_figure):
            document = report_document(study, study_report(study, sections))
        return Headline(document.summary, document.warnings)
    stored = Store(study.pk).load()
    if stored is None or stored.document is None:
        return Headline(("Open this study's report once, and its results will show here.",))
    found = (part.findings for part in stored.document.sections if part.key in sections)
    # Dated, since finding out whether the data have changed would read every judgment.
    sentences = f"As of {as_of(stored)}:", stored.document.summary[0], *chain.from_iterable(found)
    return Headline(sentences, stored.document.warnings)
