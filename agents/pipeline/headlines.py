"""A stage's results in a few sentences. They are its report's own, so the two cannot differ."""

from agents.models import Run
from agents.refinement import document as refinement
from agents.reports import run_report
from agents.runs.jobs import JOBS
from agents.safety import report as safety
from agents.simulation import report as simulation
from agents.themes import document as themes
from annotation.models import Study
from annotation.reports import report_document, study_report

# These kinds' figures take seconds to draw, so their sentences are made alone.
FINDINGS = {
    "refinement": refinement.findings,
    "themes": themes.findings,
    "safety": safety.findings,
    "simulation": simulation.findings,
}


def run_headline(run: Run) -> tuple[str, ...]:
    """Of a run that is done."""
    report = run_report(run)
    if run.kind in FINDINGS:
        return FINDINGS[run.kind](run, report)
    return JOBS[run.kind].document(run, report).summary


def study_headline(study: Study) -> tuple[str, ...]:
    """Of the quick sections alone. The study's report has the rest."""
    validating = study.pairs.filter(pair_type__in=("high", "low")).exists()
    sections = ["validation"] if validating else ["consistency", "concordance"]
    return report_document(study, study_report(study, sections)).summary
