"""A stage's results in a few sentences. They are its report's own, so the two cannot differ."""

from typing import NamedTuple

from agents.models import Run
from agents.runs.jobs import JOBS
from agents.runs.reports.kept import run_version
from agents.runs.reports.report import run_report
from analysis.document import Caution, Document
from analysis.rendering.figure_sources import figures_from, no_figure
from annotation.models import Study, Task
from annotation.reports.kept_files.values import Computed
from annotation.reports.page.finding import computed_finding, last_finding, stored_finding
from annotation.reports.study_report import MAX_QUICK_JUDGMENTS, has_at_most
from annotation.reports.version import version_of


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


def ask_run_headline(run: Run, since: float) -> Headline | Task:
    if not JOBS[run.kind].rests_on:
        return run_headline(run)
    return Computed(_headline_of_run, run_version, (run.pk,)).ask(since)


def _headline_of_run(run_id: int) -> Headline:
    return run_headline(Run.objects.get(pk=run_id))


def ask_study_headline(study: Study, since: float) -> Headline | Task:
    if finding := stored_finding(study):
        return _answered(finding)
    if has_at_most(study, MAX_QUICK_JUDGMENTS):
        found = Computed(computed_finding, version_of, (study.pk,), study.pk).ask(since)
        return found if isinstance(found, Task) else _answered(found)
    if finding := last_finding(study):
        sentences, warnings = _answered(finding)
        return Headline((finding.scope, *sentences), warnings)
    return Headline(("Open this study's report once, and its results will show here.",))


def _answered(finding: Document) -> Headline:
    answers = tuple(f"{a.title}: {a.finding} {a.certainty}".strip() for a in finding.answers)
    own = (Caution(f"{a.title}: {line}") for a in finding.answers for line in a.cautions)
    return Headline(answers or finding.summary, (*own, *finding.warnings))
