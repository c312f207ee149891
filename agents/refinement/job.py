"""Refinement as a kind of run."""

from agents.models import Run
from agents.refinement import steps
from agents.refinement.document import refinement_document
from agents.refinement.form import RefinementForm
from agents.refinement.results import generator_results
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


JOB = Job(
    steps.step,
    steps.progress,
    label="Refinement",
    roles=(GENERATOR, EVALUATOR, SUMMARISER, MEDIATOR, MANAGER),
    report=_report,
    document=refinement_document,
    form=RefinementForm,
)
