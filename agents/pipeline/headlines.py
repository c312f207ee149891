"""A stage's results in a few sentences. They are its report's own, so the two cannot differ."""

from django.core.cache import cache

from agents.models import Run
from agents.reports import run_report
from agents.runs.jobs import JOBS
from annotation.models import Study
from annotation.reports import report_document, study_report

CACHE_SECONDS = 3600
# Their results never change once they are done, and drawing their figures takes seconds.
SETTLED_KINDS = (Run.Kind.REFINEMENT, "fidelity", "themes", "safety", "simulation")


def run_headline(run: Run) -> tuple[str, ...]:
    def sentences() -> tuple[str, ...]:
        return JOBS[run.kind].document(run, run_report(run)).summary

    if run.status != Run.Status.DONE or run.kind not in SETTLED_KINDS:
        return sentences()
    key = f"headline/{run.pk}/{run.created_at.timestamp()}"
    return cache.get_or_set(key, sentences, CACHE_SECONDS) or ()


def study_headline(study: Study) -> tuple[str, ...]:
    """Of the quick sections alone. The study's report has the rest."""
    validating = study.pairs.filter(pair_type__in=("high", "low")).exists()
    sections = ["validation"] if validating else ["consistency", "concordance"]
    return report_document(study, study_report(study, sections)).summary
