"""Refinement as a kind of run."""

from dataclasses import asdict
from typing import Any

from django.db.models import Count

from agents.checks.gates import Checks
from agents.kinds.refinement import steps
from agents.kinds.refinement.document import refinement_document
from agents.kinds.refinement.exports import EXPORTS
from agents.kinds.refinement.form import RefinementForm, cloned_values
from agents.kinds.refinement.pages import PAGES
from agents.kinds.refinement.report import generator_results, headline
from agents.kinds.refinement.rounds.form import RoundForm
from agents.kinds.refinement.rounds.lineage import next_steps, round_report
from agents.kinds.refinement.workload import workload
from agents.models import Run
from agents.roles.prompts import CHECKER, EVALUATOR, GENERATOR, MANAGER, MEDIATOR, SUMMARISER
from agents.runs.jobs import Job, Report


def _report(run: Run) -> Report:
    generators, warnings = generator_results(run)
    history = round_report(run)
    return {
        "rules": run.inputs["rules"],
        "personas": len(run.inputs["readers"]),
        "held_out_personas": len(run.inputs.get("held_out", [])),
        "checks": asdict(Checks.of(run)),
        "headline": headline(run, generators),
        "generators": generators,
        **history,
        "warnings": warnings + history["warnings"],
    }


def _generators(run: Run) -> dict[str, Any]:
    generators = run.generators.select_related("claim", "kpi").order_by("number")
    return {"generators": generators.annotate(iterated=Count("iterations"))}


JOB = Job(
    steps.step,
    steps.progress,
    label="Refinement",
    roles=(GENERATOR, EVALUATOR, SUMMARISER, MEDIATOR, MANAGER, CHECKER),
    report=_report,
    document=refinement_document,
    estimate=workload,
    exports=EXPORTS,
    next_steps=next_steps,
    form=RefinementForm,
    follow_up_form=RoundForm,
    clone=cloned_values,
    pages=PAGES,
    template="admin/pages/run_generators.html",
    context=_generators,
)
