"""Refinement as a kind of run."""

from typing import Any

from django.db.models import Count

from agents.models import Run
from agents.refinement import steps
from agents.refinement.document import refinement_document
from agents.refinement.exports import EXPORTS
from agents.refinement.form import RefinementForm, cloned_values
from agents.refinement.pages import PAGES
from agents.refinement.results import generator_results
from agents.refinement.workload import workload
from agents.roles.prompts import EVALUATOR, GENERATOR, MANAGER, MEDIATOR, SUMMARISER
from agents.runs.jobs import Job, Report


def _report(run: Run) -> Report:
    generators, warnings = generator_results(run)
    return {
        "rules": run.inputs["rules"],
        "personas": len(run.inputs["readers"]),
        "generators": generators,
        "warnings": warnings,
    }


def _generators(run: Run) -> dict[str, Any]:
    generators = run.generators.select_related("claim", "kpi").order_by("number")
    return {"generators": generators.annotate(iterated=Count("iterations"))}


JOB = Job(
    steps.step,
    steps.progress,
    label="Refinement",
    roles=(GENERATOR, EVALUATOR, SUMMARISER, MEDIATOR, MANAGER),
    report=_report,
    document=refinement_document,
    estimate=workload,
    exports=EXPORTS,
    form=RefinementForm,
    clone=cloned_values,
    pages=PAGES,
    template="admin/pages/run_generators.html",
    context=_generators,
)
